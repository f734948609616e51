import functools
import inspect

import pytest

import ldp_agents
from ldp_agents.parts import PrivateContextAgent

KINDS = [getattr(ldp_agents, name) for name in ldp_agents.__all__]


@pytest.fixture(params=[kind for kind in KINDS if issubclass(kind, PrivateContextAgent)])
def private_agent(request):
    """Each agent that keeps contexts private, as a partial with δ = 1e-5 if it takes one."""
    takes_delta = "delta" in inspect.signature(request.param.__init__).parameters
    return functools.partial(request.param, **({"delta": 1e-5} if takes_delta else {}))
