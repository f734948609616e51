"""What a sweep's ε stands for, in a sentence, and in the few words that fit under a figure."""

import math
from collections.abc import Sequence

from ldp_envs.accounting.composition import round_up
from ldp_envs.accounting.guarantee import level_text
from ldp_envs.store import Record

NOT_PRIVATE = "These figures are not private: ε covers only what the agent saw."
_SEEN = {  # what each trust model's guarantee is about, and whom it trusts
    "local": ("anything that the user's device sends", ""),
    "central": ("any output of the curator", ", though the curator sees the raw data"),
    "shuffle": ("any output of the shuffler", ", if the shuffler hides who sent what"),
    "secure": ("any sum that the servers learn", ", if they see nothing but the sums"),
    "joint": ("any series of choices for the other users", ", though the agent sees the raw data"),
}


def meanings(records: Sequence[Record]) -> list[str]:
    """What ε means: a sentence for each kind of guarantee, with its smallest ε as the example."""
    kinds: dict[tuple[str, str, bool], list[Record]] = {}
    for record in records:
        if record.guarantee_epsilon < math.inf:
            kind = record.trust, record.protected, record.guarantee_delta > 0
            kinds.setdefault(kind, []).append(record)
    sentences = []
    for (trust, _, _), members in kinds.items():
        agents = ", ".join(dict.fromkeys(record.agent for record in members))
        opening = f"Under {trust} trust ({agents})," if len(kinds) > 1 else "Here"
        example = min(members, key=lambda r: (r.guarantee_epsilon, -r.guarantee_delta))
        sentences.append(f"{opening} {_meaning(example)}.")
    return sentences or ["These runs have no privacy guarantee, which is written ε = ∞."]


def _meaning(record: Record) -> str:
    epsilon, delta, total = record.guarantee_epsilon, record.guarantee_delta, record.total_epsilon
    seen, proviso = _SEEN.get(record.trust.partition(" (")[0], ("any release", ""))
    factor = f"exp(ε) = {round_up(math.exp(epsilon), digits=3):,g}" if epsilon < 13 else "exp(ε)"
    text = f"ε = {level_text(epsilon)}"
    if not math.isclose(epsilon, record.epsilon, rel_tol=1e-3):
        text = f"the guarantee at ε = {record.epsilon:g} comes to {text} in all, which"
    data = record.protected.replace("each", "one", 1)
    text += (
        f" means that changing {data}{',' * (',' in data)} makes {seen} at most "
        f"{factor} times as likely"
    )
    text += f", plus a probability of δ = {level_text(delta)}" * (delta > 0) + proviso
    if total == math.inf:
        return f"{text}; for all of one person's data there is no bound"
    if not math.isclose(total, epsilon, rel_tol=1e-3):
        return f"{text}; for all of one person's data, ε is {level_text(total)}"
    return f"{text}; the smaller ε, the less anyone can tell"


def privacy_note(records: Sequence[Record]) -> str:
    """Each trust model with what it protects, and the total ε where that differs."""
    groups: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        if record.guarantee_epsilon < math.inf:
            groups.setdefault((record.trust, record.protected), []).append(record)
    trusts_of: dict[str, list[str]] = {}
    for (trust, protected), members in groups.items():
        if sum(trust == other for other, _ in groups) > 1:  # then the trust alone does not tell
            trust += f" ({', '.join(dict.fromkeys(record.agent for record in members))})"
        trusts_of.setdefault(protected + _delta(members) + _totals(members), []).append(trust)
    sentences = [
        f"Trust: {', '.join(trusts)}. ε protects {text}." for text, trusts in trusts_of.items()
    ]
    return " ".join(sentences) or "No privacy."


def mixes_trust(records: Sequence[Record]) -> bool:
    """Whether private rows differ in their trust model, so that each must name its own."""
    return len({record.trust for record in records} - {"none"}) > 1


def trust_labels(records: Sequence[Record]) -> dict[str, str]:
    """If agents differ in their trust model, each one's name with its own."""
    trusts: dict[str, dict[str, None]] = {}
    for record in records if mixes_trust(records) else ():
        if record.trust != "none":
            trusts.setdefault(record.agent, {})[record.trust] = None
    return {agent: f"{agent} ({' or '.join(own)})" for agent, own in trusts.items()}


def _delta(records: Sequence[Record]) -> str:
    delta = max(record.guarantee_delta for record in records)
    return f", with δ = {level_text(delta)}" if delta else ""


def _totals(records: Sequence[Record]) -> str:
    totals: dict[float, set[float]] = {}
    for record in records:
        totals.setdefault(record.epsilon, set()).add(record.total_epsilon)
    differing = [
        f"{'up to ' * (len(paid) > 1)}{level_text(max(paid))} at ε = {epsilon:g}"
        for epsilon, paid in sorted(totals.items())
        if not math.isclose(max(paid), epsilon, rel_tol=1e-3)
    ]
    return f"; in all, one person pays {', '.join(differing)}" if differing else ""
