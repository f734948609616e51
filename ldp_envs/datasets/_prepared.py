"""The bundled CSV files as the reader leaves them, so that `gym.make` need not load pandas.

A test checks them against the reader. After changing either, write them again with

    python -m ldp_envs.datasets._prepared
"""

import numpy as np

from ldp_envs.datasets._bundled import BUNDLED, FOLDER
from ldp_envs.datasets._labelled import LabelledTable, load_labelled

PREPARED = ("penguins", "anes96")


def load_prepared(name: str) -> LabelledTable:
    """What `load_labelled(name)` gives."""
    with np.load(FOLDER / f"{name}.npz") as stored:
        texts = [tuple(stored[key].tolist()) for key in ("label_names", "feature_names", "notes")]
        return LabelledTable(
            name,
            BUNDLED[name],
            stored["features"],
            stored["labels"],
            texts[0],
            texts[1],
            texts[2],
            True,
            tuple(stored["learned"].tolist()),
        )


if __name__ == "__main__":
    for table in map(load_labelled, PREPARED):
        np.savez_compressed(FOLDER / f"{table.name}.npz", **vars(table))
