"""`guess_the_click`: the controls and the words of the game in `click_game`."""

import functools
import math

import numpy as np

from ldp_envs._style import BLUE, WINE
from ldp_envs.checks import check_count, check_epsilon, import_extra
from ldp_envs.play import level_text
from ldp_envs.widgets.click_game import RELOADS, Game, Round, best_share, play_round
from ldp_envs.widgets.view import View, slider

EPSILONS = (0.1, 0.5, 1.0, 2.0, 4.0, math.inf)
_STILL_ROUNDS = 3  # at each ε, on a page without a kernel
_TEXT = 'style="line-height: 1.5; max-width: 44em"'
_STORY = (
    f"<p {_TEXT}>A new website shows each of its two articles once. From then on it shows the one "
    "with the higher click rate, and tosses a coin on a tie. Alice is its first visitor, and is "
    f"shown <i>Am I depressed?</i> You then load the page {RELOADS} times, and never click. "
    "<b>Did Alice click?</b> She does in half of the rounds. With privacy, each browser sometimes "
    "lies about its click, yours too. ε = ∞ means no privacy.</p>"
)


def guess_the_click(epsilon: float = math.inf, seed: int | None = None) -> View:
    """A game: from a bandit's recommendations alone, guess whether one person clicked.

    Make the call a cell's last line. Your score at each ε stands beside e^ε/(1 + e^ε), which no
    attacker can beat in the long run.

    Args:
        epsilon: Where the slider for privacy starts; by default there is none.
        seed: Fixes the rounds, so that a class can play the same ones.
    """
    widgets = import_extra("ipywidgets", "teach")
    privacy = slider("ε", EPSILONS, check_epsilon(epsilon, allow_inf=True))
    game = Game(privacy.value, None if seed is None else check_count("seed", seed, least=0))
    pages, verdict, score = widgets.HTML(), widgets.HTML(), widgets.HTML()
    buttons = {
        True: widgets.Button(description="She clicked"),
        False: widgets.Button(description="She did not"),
    }

    def show(said: str) -> None:
        number = 1 + len(game.guesses[game.epsilon])
        pages.value = f"<b>Round {number}.</b> You are shown:{_pages(game.round)}"
        verdict.value, score.value = said, _scores(game)

    def guess(clicked: bool, _button: object) -> None:
        over = game.guess(clicked)
        word = "right" if over.clicked == clicked else "wrong"
        faded = f'<div style="opacity: .5">{_pages(over)}</div>'
        show(f"Your last guess was <b>{word}</b>. {_answer(over)} You had been shown:{faded}")

    def change_privacy(_change: object) -> None:
        game.deal(privacy.value)
        show("Make your guess.")

    show("Make your guess.")
    privacy.observe(change_privacy, "value")
    for clicked, button in buttons.items():
        button.on_click(functools.partial(guess, clicked))
    row = widgets.HBox(list(buttons.values()))
    live = widgets.VBox([widgets.HTML(_STORY), privacy, pages, row, verdict, score])
    return View(live, _still(privacy.value))


def _pages(played: Round) -> str:
    look = "color: white; padding: 0 .5em; border-radius: .3em; line-height: 1.8"
    hers = f'<span style="{look}; background: {WINE}">Depressed?</span>'
    other = f'<span style="{look}; background: {BLUE}">Sleep</span>'
    row = " ".join(hers if shown else other for shown in played.shown)
    return f'<div style="display: flex; flex-wrap: wrap; gap: .25em; margin: .3em 0">{row}</div>'


def _answer(played: Round) -> str:
    return "Alice clicked." if played.clicked else "Alice did not click."


def _scores(game: Game) -> str:
    rows = [["ε", "your score", "the bound"]]
    for epsilon, right in sorted(game.guesses.items(), reverse=True):
        if right or epsilon == game.epsilon:
            share = f" ({np.mean(right):.0%})" if right else ""
            yours = f"{sum(right)} of {len(right)}{share}"
            rows.append([level_text(epsilon), yours, f"{best_share(epsilon):.1%}"])
    cell = '<td style="padding-right: 2em">{}</td>'
    table = "".join(f"<tr>{''.join(map(cell.format, row))}</tr>" for row in rows)
    return (
        f"<table>{table}</table><p {_TEXT}>The bound is e<sup>ε</sup>/(1 + e<sup>ε</sup>). Luck "
        "can beat it for a while, but no attacker can in the long run. A blind guess gets 50%.</p>"
    )


def _still(epsilon: float) -> str:
    """A few rounds without privacy and with it, whose answers fold out."""
    rng, parts = np.random.default_rng(0), [_STORY]
    for level in (math.inf, 1.0 if epsilon == math.inf else epsilon):
        bound = f"the bound on an attacker's score is {best_share(level):.1%}"
        privacy = "Without privacy" if level == math.inf else f"At ε = {level_text(level)}"
        parts.append(f"<p><b>{privacy}</b>, {bound}.</p>")
        for played in (play_round(level, rng) for _ in range(_STILL_ROUNDS)):
            answer = f"<details><summary>Did she click?</summary>{_answer(played)}</details>"
            parts.append(f'<div style="margin-bottom: 1em">{_pages(played)}{answer}</div>')
    parts.append("<p><em>A running notebook deals new rounds, and keeps your score.</em></p>")
    return f"<div>{''.join(parts)}</div>"
