# %% [markdown]
# # 1. Did Alice click?
#
# **After this lesson you can**
#
# - work out one person's click from nothing but a website's recommendations;
# - defend that person with a biased coin;
# - say how often the best attacker is right, for any privacy level $\varepsilon$.
#
# A health website has room for one article on its front page: *Sleep better* or *Am I depressed?*
# It learns from its visitors which to show. It stores no names, publishes no numbers, and is never
# hacked.
#
# Eve is Alice's boss. She sends Alice a link to the site late one night, when nobody else is on it.
# Eve cannot see Alice's screen. All she can do is load the front page herself, like anyone else.
# **Can Eve find out whether Alice clicked on *Am I depressed?***
#
# ## The website
#
# The site tries the two articles in turn on its first 100 visitors. From then on it shows the one
# with the higher *click rate*, which is its clicks divided by its views. A problem like this, where
# you learn only about the option that you chose, is called a *bandit*.

# %%
import math
import random

import matplotlib.pyplot as plt
import numpy as np

import ldp_envs

ldp_envs.use_style()
random.seed(0)
SLEEP, DEPRESSED = 0, 1


class Site:
    def __init__(self):
        # One made-up click each, so that no rate is 0.
        self.clicks, self.views = [1, 1], [1, 1]

    def rate(self, article):
        return self.clicks[article] / self.views[article]

    def front_page(self):
        if sum(self.views) < 102:  # the trial
            return sum(self.views) % 2
        return int(self.rate(DEPRESSED) > self.rate(SLEEP))

    def visit(self, click):
        """Counts one visit, and returns the article shown."""
        article = self.front_page()
        self.views[article] += 1
        self.clicks[article] += click
        return article


# %% [markdown]
# ## The attack
#
# Eve knows none of the site's counts. But each time she loads the page and does *not* click, the
# article on show loses a little of its rate. That gives her a plan.
#
# 1. **Level the scales.** She reloads 400 times. Whichever article leads is pushed down until the
#    other takes over, so the two rates end up nearly equal.
# 2. **Set the trap.** She stops just as *Am I depressed?* takes the lead, and sends the link.
# 3. **Count.** After Alice's visit, she counts how many more times that article is shown.
#
# If Alice did not click, its tiny lead is gone at once. If she did, Eve needs many reloads to wear
# that one click away. So Eve guesses "clicked" if she counts 5 or more.


# %%
def set_trap(site):
    for _ in range(400):
        site.visit(click=False)
    while site.front_page() == DEPRESSED:
        site.visit(click=False)
    while site.front_page() == SLEEP:
        site.visit(click=False)


def count(site):
    reloads = 0
    while site.visit(click=False) == DEPRESSED:
        reloads += 1
    return reloads


def night(alice_clicks, send, site):
    """Eve's count. A browser tells the site `send(click)`."""
    for _ in range(100):  # strangers, of whom 30% click
        site.visit(send(random.random() < 0.3))
    set_trap(site)
    site.visit(send(alice_clicks))
    return count(site)


def truthful(click):
    return click


for clicks in [False, True, True, False, True, False]:
    print(f"Alice clicked: {clicks!s:5}  Eve counts {night(clicks, truthful, Site())}")

# %% [markdown]
# Eve's code looks only at which article is shown, and her count gives Alice away. Here is one night
# from inside the site, played once with a click and once without.


# %% tags=["hide-input"]
class WatchedSite(Site):
    """A site that keeps its rates from before each visit."""

    def __init__(self):
        super().__init__()
        self.history = []

    def visit(self, click):
        self.history.append([self.rate(SLEEP), self.rate(DEPRESSED)])
        return super().visit(click)


figure, panels = plt.subplots(2, figsize=(6.4, 5.4), sharex=True, sharey=True)
for axes, clicks in zip(panels, [False, True], strict=True):
    random.seed(1)  # the same strangers both times
    site = WatchedSite()
    reloads = night(clicks, truthful, site)
    alice = len(site.history) - reloads - 2
    for _ in range(30):
        site.visit(click=False)
    visits, rates = np.arange(-12, 28), 100 * np.array(site.history[alice - 12 : alice + 28])
    axes.plot(visits, rates[:, SLEEP], ".-", color="C0", label="Sleep better")
    axes.plot(visits, rates[:, DEPRESSED], ".-", color="C3", label="Am I depressed?")
    axes.axvline(0, color="black", linestyle=":", label="Alice's visit")
    axes.axvspan(0.5, reloads + 0.5, color="C3", alpha=0.12, linewidth=0)
    story = "Alice clicks" if clicks else "Alice does not click"
    axes.set(title=f"{story}, and Eve counts {reloads}", ylabel="click rate (%)")
panels[0].legend()
panels[1].set_xlabel("visits since Alice's (all the others are Eve's)")
figure.savefig("01_one_night.png")
plt.show()

# %% [markdown]
# The higher line is the article on show. Before Alice comes, the two take turns. Her click lifts
# one of them clear, and it stays on the front page for the whole shaded stretch.
#
# Was that luck? We play 2,000 nights, each with new strangers. Alice clicks on half of them, so a
# blind guess is right half of the time.

# %%
NIGHTS = 2000
clicked = np.arange(NIGHTS) % 2 == 1


def attack(send):
    """Eve's count on each night, and the share of her guesses that are right."""
    counts = np.array([night(click, send, Site()) for click in clicked.tolist()])
    return counts, np.mean((counts >= 5) == clicked)


open_counts, open_share = attack(truthful)
print(f"Eve is right on {open_share:.1%} of the nights.")

# %% [markdown]
# Nothing was stolen. The site leaks because it *learns*: what it shows to Eve depends on what Alice
# did.
#
# ## The defence: sometimes lie
#
# Let each browser toss a biased coin before it tells the site anything. With probability $p$ it
# reports the opposite of what happened. This is *randomised response*. The custom is to set $p$
# through a number $\varepsilon$ ("epsilon"):
#
# $$p = \frac{1}{1 + e^\varepsilon}.$$
#
# A small $\varepsilon$ means much privacy. At $\varepsilon = 0$ the report is a fair coin, and at
# $\varepsilon = 1$ it is a lie 27% of the time. Eve controls her own browser, so she turns its coin
# off, and attacks exactly as before.


# %%
def private(epsilon):
    p = 1 / (1 + math.exp(epsilon))

    def send(click):
        return not click if random.random() < p else click

    return send


private_counts, private_share = attack(private(epsilon=1))
print(f"At ε = 1, Eve is right on {private_share:.1%} of the nights.")

# %% tags=["hide-input"]
figure, panels = plt.subplots(2, figsize=(6.4, 5), sharex=True, sharey=True)
cases = {"No privacy": open_counts, "Randomised response at ε = 1": private_counts}
for axes, (title, counts) in zip(panels, cases.items(), strict=True):
    axes.hist(
        [counts[~clicked], counts[clicked]],
        bins=np.arange(-0.5, 26),
        color=["C0", "C3"],
        label=["Alice did not click", "Alice clicked"],
    )
    axes.axvline(4.5, color="black", linestyle=":", label='Eve guesses "clicked" from here')
    axes.set(title=title, ylabel="nights")
panels[0].legend()
panels[1].set_xlabel("Eve's count")
figure.savefig("01_counts.png")
plt.show()

# %% [markdown]
# Eve's counts still fall into two heaps, but each heap now holds both colours. Her trick reads
# Alice's *report* as well as ever, and the report may be a lie. Whatever Eve counts, Alice can say
# "that was the coin".
#
# ## Could a cleverer Eve do better?
#
# No. All that the site ever learns from Alice is her report, so the most that any attack can find
# is that report. Suppose that Eve simply reads it, and it says "clicked". If a click was as likely
# as not beforehand, then by Bayes' rule the chance that Alice did click is
#
# $$\frac{(1 - p)/2}{(1 - p)/2 + p/2} = 1 - p.$$
#
# The same holds for a report of "no click". So her best guess is to believe the report, and
#
# $$P(\text{Eve is right}) \le 1 - p = \frac{e^\varepsilon}{1 + e^\varepsilon}.$$
#
# This *bound* holds for every website and every attack, even one that nobody has thought of yet.

# %%
epsilons = np.array([0, 0.5, 1, 2, 3, 5])
shares = np.array([attack(private(epsilon))[1] for epsilon in epsilons])
bounds = np.exp(epsilons) / (1 + np.exp(epsilons))
for epsilon, share, bound in zip(epsilons, shares, bounds, strict=True):
    print(f"ε = {epsilon}: Eve {share:.1%}, bound {bound:.1%}")

# %% tags=["hide-input"]
grid = np.linspace(0, 5.2)
errors = 2 * np.sqrt(shares * (1 - shares) / NIGHTS)
figure, axes = plt.subplots(figsize=(6.4, 4))
axes.plot(grid, 100 / (1 + np.exp(-grid)), color="C0", label="the bound")
axes.errorbar(epsilons, 100 * shares, 100 * errors, fmt="o", color="C3", label="Eve's attack")
axes.axhline(100 * open_share, color="C3", linestyle="--", label="her attack without privacy")
axes.axhline(50, color="grey", linestyle=":", label="a blind guess")
axes.set(xlabel="ε", ylabel="right guesses (%)", title="The attack falls to the bound")
axes.legend(loc="center right")
figure.savefig("01_bound.png")
plt.show()

# %% [markdown]
# Eve's attack is as good as any can be, and it lands on the bound. A dot may lie a little above or
# below, by the luck of 2,000 nights: its bar spans two standard errors each way. At
# $\varepsilon = 1$ she is right 73% of the time. At $\varepsilon = 5$ it is 99%, so "we use
# privacy" says little until you are told $\varepsilon$.
#
# The lies have a price, since the site must now learn from reports that are partly noise. The rest
# of this course is about that price, and how to keep it low.
#
# ## Your turn to attack
#
# This game has a brand-new site, so there is no need to level the scales. Find a rule that always
# wins without privacy. Then lower $\varepsilon$, and try to beat the bound.

# %% active="ipynb"
# from ldp_envs.widgets import guess_the_click
#
# guess_the_click()

# %% [markdown]
# ## Check yourself
#
# <details><summary>The site never stored Alice's name. Why did that not protect her?</summary>
#
# Eve already knew who was visiting, and when. She lacked only the click, and the click changed what
# the site showed next.
#
# </details>
#
# <details><summary>A browser lies one time in four. What is ε, and how often can Eve be right?
# </summary>
#
# $1 + e^\varepsilon = 4$, so $\varepsilon = \ln 3 \approx 1.1$. At even odds she is right at most
# three times in four.
#
# </details>
#
# <details><summary>Would a browser that always lies be more private still?</summary>
#
# No, it would hide nothing: Eve would believe the opposite of each report. The most private coin is
# a fair one, from which the site learns nothing either.
#
# </details>
#
# ## Exercises
#
# 1. Which $\varepsilon$ holds Eve to 55%? Work it out, and check with `attack`.
# 2. Without privacy, one stranger visits just after Alice, before Eve starts to count. Does Alice
#    now hide as well as at $\varepsilon = 1$? Predict, and then change `night` to check.
# 3. The owner dislikes lies. Instead, the site shows a random article to one visitor in ten. Does
#    that hold Eve to the 73% of $\varepsilon = 1$? Try her attack, and then improve it.
# 4. Can the site still learn? Say that 20% of visitors click one article and 30% the other. Which
#    shares of them *report* a click at $\varepsilon = 1$? Is the better article still ahead?
