"""`Ridge` and the kernels behind it, against plain NumPy."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ldp_envs import _kernels
from ldp_envs.linear import Ridge

DIMS = [1, 3, 8, 17, 43, 100]  # around the ends of blocks and of vector registers


def examples(rng, count, dim):
    """Dense rows, sparse rows and rows of zeros, in turn."""
    filled = np.resize([1.0, 0.15, 0.0], count)[:, None]
    return rng.standard_normal((count, dim)) * (rng.random((count, dim)) < filled)


@pytest.mark.parametrize("dim", DIMS)
@pytest.mark.parametrize(("n_models", "n_rows"), [(1, 3), (3, 1), (3, 3)])
def test_ridge_agrees_with_numpy(dim, n_models, n_rows):
    rng, ridge = np.random.default_rng(dim), Ridge(n_models, dim, 2.0)
    grams, sums = np.tile(2 * np.eye(dim), (n_models, 1, 1)), np.zeros((n_models, dim))
    means, spreads, only_means, draw = *np.zeros((3, 3)), np.zeros(dim)
    for step, x in enumerate(examples(rng, 30, dim)):
        model, y = int(rng.integers(n_models)), rng.standard_normal()
        ridge.fit(model, x, y)
        grams[model] += np.outer(x, x)
        sums[model] += y * x
        inverses = np.linalg.inv(grams)
        thetas = np.einsum("mij,mj->mi", inverses, sums)
        assert_allclose(ridge.thetas, thetas, atol=1e-10)

        rows = examples(rng, 6, dim)[step % 3 :][:n_rows]
        ridge.predict_into(rows, means, spreads)
        ridge.means_into(rows, only_means)
        assert_allclose([means, only_means], [np.resize((thetas * rows).sum(1), 3)] * 2, atol=1e-10)
        assert_allclose(spreads**2, (rows[:, None] @ inverses @ rows[..., None]).ravel())

        if step >= 10:  # from one model for some steps, so that its root is kept up to date
            drawn = step // 7 % n_models
            ridge.draw_into(drawn, np.random.default_rng(step), draw)
            normals = np.random.default_rng(step).standard_normal(dim)
            assert_allclose(draw, np.linalg.cholesky(inverses[drawn]) @ normals, atol=1e-10)


@pytest.mark.parametrize("dim", DIMS)
def test_factors_and_their_solves_agree_with_numpy(dim):
    rng = np.random.default_rng(dim)
    xs, b = rng.standard_normal((dim + 2, dim)), rng.standard_normal(dim)
    matrix, factors = xs.T @ xs + 0.5 * np.eye(dim), np.zeros((dim, dim))
    triangle = (xs.T @ xs * (3 - 2 * np.eye(dim)))[np.tril_indices(dim)]
    assert not _kernels.factorise(-triangle, 0.0, 1 / 3, factors)  # and it leaves nothing behind
    assert _kernels.factorise(triangle, 0.5, 1 / 3, factors)
    lower = np.tril(factors, -1) + np.eye(dim)
    assert_allclose(lower / factors[0] @ lower.T, matrix, atol=1e-10)
    expected = np.linalg.solve(matrix, b)
    assert _kernels.inverse_norm(factors, b.copy()) ** 2 == pytest.approx(b @ expected, rel=1e-10)
    _kernels.solve(factors, b)
    assert_allclose(b, expected, atol=1e-10)


def test_a_root_does_not_drift_over_a_long_run_of_nearly_equal_rows():
    rng, ridge, draw = np.random.default_rng(0), Ridge(1, 9, 1e-6), np.zeros(9)
    xs = 1 / 3 + 1e-3 * rng.standard_normal((20_000, 9))
    ridge.draw_into(0, rng, draw)
    for x in xs:
        ridge.fit(0, x, x[0])
    gram, normals = xs.T @ xs + 1e-6 * np.eye(9), np.random.default_rng(1).standard_normal(9)
    ridge.draw_into(0, np.random.default_rng(1), draw)
    assert_allclose(draw, np.linalg.cholesky(np.linalg.inv(gram)) @ normals, rtol=1e-6)
    assert_allclose(ridge.thetas[0], np.linalg.solve(gram, xs.T @ xs[:, 0]), atol=1e-7)


@pytest.mark.slow
def test_the_kernels_work_on_a_processor_with_narrow_registers():
    narrow = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "with_numpy"]
    run = subprocess.run(command, env=narrow, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout
