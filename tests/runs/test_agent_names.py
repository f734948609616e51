"""How agents are found by name, ours and those of other packages alike."""

import sys
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

import ldp_agents
from ldp_envs.play import agents
from ldp_envs.play.agents import find_agent, installed_agents

PACKAGE = """
class Named:
    name = "my-agent"

class Variant(Named):
    pass

class Single:
    pass

__all__ = ["Named", "Variant"]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Sets the entry points, given as `name=value`, that a user's installed packages declare."""
    Path(tmp_path, "their_package.py").write_text(PACKAGE)
    monkeypatch.syspath_prepend(tmp_path)

    def declare(**entries):
        found = [EntryPoint(name, value, agents.GROUP) for name, value in entries.items()]
        monkeypatch.setattr(agents, "entry_points", lambda group: found)
        installed_agents.cache_clear()

    yield declare
    installed_agents.cache_clear()
    sys.modules.pop("their_package", None)


def test_each_of_ours_with_a_name_is_found_by_it():
    exported = [getattr(ldp_agents, name) for name in ldp_agents.__all__]
    named = {part.name: part for part in exported if "name" in vars(part)}
    assert "dp-klucb" in named and named == {name: find_agent(name) for name in named}
    assert find_agent(" DP_KLUCB") is ldp_agents.DPKLUCB


def test_an_entry_point_names_a_class_or_a_whole_package(install):
    install(theirs="their_package", single="their_package:Single")
    assert list(installed_agents()) == ["my-agent", "single"]
    assert [find_agent(name).__name__ for name in ("MyAgent", "single")] == ["Named", "Single"]


def test_a_broken_package_hides_no_other_agent(install):
    install(ours="ldp_agents", broken="no_such_package", late="no_such_package:Agent")
    with pytest.warns(UserWarning, match="cannot load the agents of no_such_package"):
        assert find_agent("ucb") is ldp_agents.UCB


def test_a_file_without_its_class_says_how_to_name_one():
    with pytest.raises(ValueError, match=r"as in ada\.py:Agent"):
        find_agent("ada.py")
