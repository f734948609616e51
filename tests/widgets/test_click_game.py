"""The game's odds, by exact enumeration of the website's coins."""

import copy
import functools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from ldp_envs import feedback, guarantee
from ldp_envs.play import find_agent
from ldp_envs.widgets.click_game import AGENT, RELOADS, Game, best_share, play_round, website


@functools.cache
def chances(clicked, epsilon):
    """The probability of each row of pages, over every lie of a browser and every tie."""
    env, found = website(clicked, epsilon), Counter()
    lie, (obs, _) = 1 / (1 + math.exp(epsilon)), env.reset(seed=0)
    no, yes = feedback(env).release_range
    agent = find_agent(AGENT)(env, seed=0)

    def visit(arms, shown, chance):
        agent.arms = arms
        agent.act(obs)
        leaders = np.flatnonzero(agent.scores == max(agent.scores)).tolist()
        for arm in leaders:
            if len(shown) == RELOADS:
                found[tuple(a == shown[0] for a in (*shown[1:], arm))] += chance / len(leaders)
                continue
            says_yes = 1 - lie if clicked and not shown else lie
            for report, odds in (yes, says_yes), (no, 1 - says_yes):
                if odds:
                    agent.arms = copy.deepcopy(arms)
                    agent.update(obs, arm, report, obs)
                    visit(agent.arms, (*shown, arm), chance * odds / len(leaders))

    visit(agent.arms, (), 1.0)
    assert sum(found.values()) == pytest.approx(1)
    return found


def best_guesser(epsilon):
    yes, no = chances(True, epsilon), chances(False, epsilon)
    return sum(max(yes[shown], no[shown]) for shown in yes | no) / 2


def test_without_privacy_the_best_guesser_is_near_certain():
    assert best_guesser(math.inf) == pytest.approx(1 - 2**-RELOADS) and best_share(math.inf) == 1


@pytest.mark.parametrize("epsilon", [0.1, 1.0, 4.0])
def test_with_privacy_the_best_guesser_is_within_the_bound(epsilon):
    bound = math.exp(epsilon) / (1 + math.exp(epsilon))
    assert best_share(epsilon) == pytest.approx(bound)
    assert guarantee(website(True, epsilon)).epsilon == epsilon
    assert (0.5 + bound) / 2 < best_guesser(epsilon) <= bound  # and so guessing is worth a try


def test_the_rounds_that_are_dealt_have_those_odds():
    rng, rounds = np.random.default_rng(0), 400
    dealt = (play_round(1.0, rng) for _ in range(rounds))
    seen = Counter((each.clicked, each.shown[:3]) for each in dealt)
    expected = Counter()
    for clicked in True, False:
        for shown, chance in chances(clicked, 1.0).items():
            expected[clicked, shown[:3]] += rounds * chance / 2
    assert stats.chisquare([seen[key] for key in expected], list(expected.values())).pvalue > 0.01


def test_each_epsilon_has_its_own_score():
    game = Game(math.inf, seed=1)
    game.guess(game.round.clicked)
    game.deal(1.0)
    game.guess(not game.round.clicked)
    assert game.guesses == {math.inf: [True], 1.0: [False]}
