"""The widgets, moved as a browser moves them."""

import io
import math
import sys

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image

from ldp_envs import evaluate, guarantee
from ldp_envs.widgets import explore, guess_the_click

LIVE = "application/vnd.jupyter.widget-view+json"


@pytest.fixture
def _teach():
    pytest.importorskip("ipywidgets")


@pytest.mark.parametrize("widget", [explore, guess_the_click])
def test_without_the_extra_a_sentence_names_it(widget, monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    with pytest.raises(ImportError, match="'teach' extra"):
        widget()


@pytest.mark.slow
def test_sliders_redraw_regret_on_axes_that_hold_still(_teach):
    view = explore(epsilon=0.7)
    shown = view._repr_mimebundle_()
    assert LIVE in shown and "data:image/png" in shown["text/html"]
    assert "ε = 0.7" in shown["text/html"]
    *sliders, picture, words = view.widget.children
    pictures = [np.asarray(Image.open(io.BytesIO(picture.value)))]
    for slider, value in zip(sliders, (0.1, 0.5, "central"), strict=True):
        slider.value = value
        pictures.append(np.asarray(Image.open(io.BytesIO(picture.value))))
        before, after = pictures[-2:]
        assert (before != after).any()
        assert (before[:, :95] == after[:, :95]).all() and (before[-55:] == after[-55:]).all()
    env = gym.make(
        "PrivateBandit-v0", n_arms=2, gap=0.5, horizon=5000, epsilon=0.1, trust="central"
    )
    assert f"{evaluate(env, 'dp-klucb', 50).mean[-1]:.1f} ±" in words.value
    assert str(guarantee(env)).partition("'s ")[2] in words.value


@pytest.mark.slow
def test_an_attacker_who_reads_the_pages_wins_without_privacy(_teach):
    view = guess_the_click(seed=0)
    _, privacy, pages, buttons, verdict, score = view.widget.children
    for _ in range(10):
        clicked = pages.value.count("Sleep") == 1  # its one trial
        buttons.children[not clicked].click()
        assert "<b>right" in verdict.value
    privacy.value = 1.0
    assert "10 of 10" in score.value and f"{math.e / (1 + math.e):.1%}" in score.value
    shown = view._repr_mimebundle_()
    assert LIVE in shown and shown["text/html"].count("<details>") == 6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("widget", "name", "value"),
    [
        (explore, "epsilon", 0),
        (explore, "gap", 2),
        (explore, "trust", "locl"),
        (guess_the_click, "epsilon", -1),
        (guess_the_click, "seed", 0.5),
    ],
)
def test_a_bad_start_is_named(_teach, widget, name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        widget(**{name: value})
