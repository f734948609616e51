"""The subclasses that some of our agents build in place of themselves, by the form of feedback.

They are tied to these very classes from outside their files. So a copy or a subclass of an agent
always runs its own code, and no one else's class is ever built in place of ours.
"""

import ldp_agents
from ldp_agents.parts import LookAhead
from ldp_envs import compiled


@compiled
class UCB(LookAhead, ldp_agents.UCB):
    """`ldp_agents.UCB`, with the same choices from fewer comparisons."""


@compiled
class KLUCB(LookAhead, ldp_agents.KLUCB):
    """`ldp_agents.KLUCB`, with the same choices from fewer comparisons."""


ldp_agents.EpsilonGreedy._stand_ins = (ldp_agents.TopNEpsilonGreedy,)
ldp_agents.KLUCB._stand_ins = (KLUCB,)
ldp_agents.Thompson._stand_ins = (ldp_agents.TopNThompson,)
ldp_agents.UCB._stand_ins = (UCB, ldp_agents.TopNUCB)
ldp_agents.Uniform._stand_ins = (ldp_agents.TopNUniform,)
