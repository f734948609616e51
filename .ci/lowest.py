"""Prints the dependencies in pyproject.toml, each pinned to the lowest version that it allows."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for requirement in project["dependencies"]:
    print(requirement.replace(">=", "==", 1))
