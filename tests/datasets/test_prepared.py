import numpy as np
import pytest

from ldp_envs.datasets import load_labelled
from ldp_envs.datasets._prepared import PREPARED, load_prepared


@pytest.mark.parametrize("name", PREPARED)
def test_a_prepared_table_is_what_the_reader_gives(name):
    np.testing.assert_equal(vars(load_prepared(name)), vars(load_labelled(name)))
