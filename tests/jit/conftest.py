import copy

import numpy as np
import pytest

from ldp_envs import compiled, jit
from ldp_envs.jit.program import Program


def call_run(subject, step):
    return subject.run(step)


@pytest.fixture
def compile_run():
    """Compiles an object's `run(step)`, after a rehearsal of steps 0 to 2."""
    memories = []

    def prepare(subject):
        compiled(type(subject))
        program = Program(jit.Survey(call_run, (subject,)), [(0,), (1,), (2,)], id)
        memories.append(program.memory())
        return program.bind(memories[-1], subject)

    return prepare


@pytest.fixture
def same_both_ways(compile_run):
    def check(subject, steps=12):
        fast = compile_run(copy.deepcopy(subject))
        for step in range(steps):
            np.testing.assert_allclose(fast(step), subject.run(step), rtol=1e-12)

    return check
