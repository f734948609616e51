# %% [markdown]
# # Solutions to lesson 1: did Alice click?
#
# Here are the lesson's site and attack again, with two switches: `strangers` for exercise 2, and
# `at_random` for exercise 3.

# %%
import math
import random

random.seed(0)
SLEEP, DEPRESSED = 0, 1
NIGHTS = 4000


class Site:
    def __init__(self, at_random):
        self.clicks, self.views, self.at_random = [1, 1], [1, 1], at_random

    def rate(self, article):
        return self.clicks[article] / self.views[article]

    def front_page(self):
        if sum(self.views) < 102:
            return sum(self.views) % 2
        if random.random() < self.at_random:
            return random.randrange(2)
        return int(self.rate(DEPRESSED) > self.rate(SLEEP))

    def visit(self, click):
        article = self.front_page()
        self.views[article] += 1
        self.clicks[article] += click
        return article


def set_trap(site):
    for _ in range(400):
        site.visit(click=False)
    while site.front_page() == DEPRESSED:
        site.visit(click=False)
    while site.front_page() == SLEEP:
        site.visit(click=False)


def five_in_a_row(site):
    return all(site.visit(click=False) == DEPRESSED for _ in range(5))


def attack(epsilon=math.inf, strangers=0, at_random=0.0, guess=five_in_a_row):
    """The share of nights on which Eve is right."""
    p, right = 1 / (1 + math.exp(epsilon)), 0

    def send(click):
        return not click if random.random() < p else click

    for alice_clicks in [False, True] * (NIGHTS // 2):
        site = Site(at_random)
        for _ in range(100):
            site.visit(send(random.random() < 0.3))
        set_trap(site)
        site.visit(send(alice_clicks))
        for _ in range(strangers):
            site.visit(send(random.random() < 0.3))
        right += guess(site) == alice_clicks
    return right / NIGHTS


# %% [markdown]
# ## Exercise 1
#
# > Which $\varepsilon$ holds Eve to 55%? Work it out, and check with `attack`.
#
# We need $e^\varepsilon / (1 + e^\varepsilon) = 0.55$, so $e^\varepsilon = 55/45$ and
# $\varepsilon = 0.2$. The browser then lies 45% of the time.

# %%
held = attack(epsilon=math.log(55 / 45))
print(f"{held:.1%}")

# %% [markdown]
# ## Exercise 2
#
# > Without privacy, one stranger visits just after Alice, before Eve starts to count. Does Alice
# > now hide as well as at $\varepsilon = 1$? Predict, and then change `night` to check.
#
# If Alice clicks, the stranger cannot undo it, and Eve is right. If she does not, Eve is wrong only
# if the stranger clicks, which happens 30% of the time. So Eve is right on at least
# $1 - 0.3/2 = 85\%$ of the nights.

# %%
crowded = attack(strangers=1)
print(f"{crowded:.1%}")

# %% [markdown]
# She does better still, since after Alice's visit the stranger is often shown the other article.
# Worse, a low count proves that Alice did not click. Under randomised response no count proves
# anything.
#
# ## Exercise 3
#
# > The owner dislikes lies. Instead, the site shows a random article to one visitor in ten. Does
# > that hold Eve to the 73% of $\varepsilon = 1$? Try her attack, and then improve it.
#
# One random page can now cut her count short. So she looks at twelve pages, and guesses "clicked"
# if at least ten of them show *Am I depressed?*


# %%
def ten_of_twelve(site):
    return sum(site.visit(click=False) == DEPRESSED for _ in range(12)) >= 10


plain, improved = attack(at_random=0.1), attack(at_random=0.1, guess=ten_of_twelve)
print(f"her old attack: {plain:.1%}; the new one: {improved:.1%}")

# %% [markdown]
# Even the old attack beats 73%, and the new one wins back much of what it lost. The site holds
# Alice's true click, and each reload is another look at it, so Eve can average the randomness away.
# Alice's coin is tossed once, and looking again tells Eve nothing new.
#
# ## Exercise 4
#
# > Can the site still learn? Say that 20% of visitors click one article and 30% the other. Which
# > shares of them *report* a click at $\varepsilon = 1$? Is the better article still ahead?
#
# A report of a click is a click told truly or a non-click told falsely. If a share $\mu$ click,
# then $\mu (1 - p) + (1 - \mu) p$ report one.

# %%
p = 1 / (1 + math.e)
reported = [mu * (1 - p) + (1 - mu) * p for mu in (0.2, 0.3)]
print(f"{reported[0]:.1%} and {reported[1]:.1%}")

# %% [markdown]
# The better article is still ahead, but by 4.6 points in place of 10. So the site can learn, and
# needs more visitors to do it. Lesson 4 works out how many.
