"""The bundled CSV files as the reader leaves them, so that `gym.make` need not load pandas.

A test checks them against the reader. After changing either, write them again with

    python -m ldp_envs.datasets._prepared
"""

import numpy as np

from ldp_envs.datasets._bundled import FOLDER
from ldp_envs.datasets._labelled import LabelledTable, load_labelled

PREPARED = ("penguins", "anes96")


def load_prepared(name: str) -> LabelledTable:
    """What `load_labelled(name)` gives."""
    with np.load(FOLDER / f"{name}.npz") as stored:
        fields = {key: stored[key].tolist() for key in ("name", "label", "learned_scaling")}
        for key in "label_names", "feature_names", "notes", "learned":
            fields[key] = tuple(stored[key].tolist())
        return LabelledTable(features=stored["features"], labels=stored["labels"], **fields)


if __name__ == "__main__":
    for table in map(load_labelled, PREPARED):
        np.savez_compressed(FOLDER / f"{table.name}.npz", **vars(table))
