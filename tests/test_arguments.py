"""The site's tables of arguments say what the docstrings and the commands say."""

import pytest

pytest.importorskip("sphinx")

from arguments import table


def test_an_entry_of_several_lines_is_one_row_with_its_default():
    rows = table("help(ldp_envs.evaluate)").splitlines()
    assert len(rows) == 2 + 7
    assert rows[4].startswith('| `engine="auto"` | "compiled", "python"')
    assert "20 in each factor of ten, or the steps" in rows[6]


def test_an_id_gives_its_problems_arguments_and_a_command_its_options():
    assert "| `depth=4` |" in table('help(gym.spec("PrivateFunnel-v0").entry_point)')
    options = table("ldp-envs run --help")
    assert "| `--out results` |" in options and "--data" not in options


def test_a_docstring_with_no_entries_stops_the_build():
    with pytest.raises(ValueError, match="no Args"):
        table("help(ldp_envs.guarantee)")
