"""The matrix arithmetic of the linear agents, where they spend their time.

Each inner loop runs from 0 over entries that lie side by side, which is why rows are sliced before
they are read. The compiler turns such a loop into vector instructions of whatever width the
processor has. These functions run compiled under both engines.

A symmetric matrix is kept as a *triangle*: its lower half, row after row, in one flat array.
The *root* of a matrix M is the upper triangular R with RᵀR = M, kept as a square. A loop over its
row k starts a little left of the diagonal, among the zeros, at `_block(k)`. The loops of nearby
rows then have one length and one alignment, which makes them several times as fast.
"""

import math

import numpy as np

from ldp_envs.jit import compiled

_SPARSE = 3  # skipping zeros pays if at most one entry in so many is not zero
_SHORT = 16  # entries, up to which a search for zeros does not pay


@compiled
def predict(
    inverses: np.ndarray,
    thetas: np.ndarray,
    rows: np.ndarray,
    products: np.ndarray,
    places: np.ndarray,
    means: np.ndarray,
    spreads: np.ndarray,
) -> None:
    """Each arm's θ·x and √(xᵀA⁻¹x). `products` and `places` are scratch."""
    count = 0
    for arm in range(len(means)):
        model, x = arm if len(thetas) > 1 else 0, rows[arm if len(rows) > 1 else 0]
        if arm < len(rows):  # a new x
            count = _find_sparse(x, places)
            if not count:
                _write_products(x, products)
        inverse, theta, variance, mean = inverses[model], thetas[model], 0.0, 0.0
        if count:
            variance = _sparse_form(inverse, x, places[:count])
        else:
            for k in range(len(products)):  # not `_dot`, whose call costs as much as a short x
                variance += inverse[k] * products[k]
        for i in range(len(x)):
            mean += theta[i] * x[i]
        means[arm], spreads[arm] = mean, math.sqrt(max(variance, 0.0))


@compiled
def predict_means(thetas: np.ndarray, rows: np.ndarray, means: np.ndarray) -> None:
    """Each arm's θ·x."""
    for arm in range(len(means)):
        means[arm] = _dot(rows[arm if len(rows) > 1 else 0], thetas[arm if len(thetas) > 1 else 0])


@compiled
def multiply(triangle: np.ndarray, x: np.ndarray, places: np.ndarray, out: np.ndarray) -> None:
    """Write Mx. `places` is scratch."""
    count = _find_sparse(x, places)
    if count:
        _sparse_product(triangle, x, places[:count], out)
        return
    for i in range(len(x)):
        row, total, weight = triangle[i * (i + 1) // 2 :], 0.0, x[i]
        for j in range(i):
            total += row[j] * x[j]
            out[j] += row[j] * weight
        out[i] = total + row[i] * weight


@compiled
def rank_one_update(
    inverse: np.ndarray, theta: np.ndarray, x: np.ndarray, y: float, u: np.ndarray
) -> None:
    """Sherman and Morrison: given u = A⁻¹x, with s = 1 + x·u, A⁻¹ −= uuᵀ/s, θ += u(y − θ·x)/s."""
    s, error = 1.0, y
    for i in range(len(x)):
        s += u[i] * x[i]
        error -= theta[i] * x[i]
    shrink = 1 / s
    for i in range(len(x)):
        row, gain = inverse[i * (i + 1) // 2 :], u[i] * shrink
        theta[i] += gain * error
        for j in range(i + 1):
            row[j] -= gain * u[j]


@compiled
def update_root(root: np.ndarray, x: np.ndarray, u: np.ndarray) -> None:
    """Turn the root of A⁻¹ into that of (A + xxᵀ)⁻¹, in O(d²) steps, and write u = A⁻¹x.

    With f = Rx the new matrix is Rᵀ(I − ffᵀ/(1 + f·f))R, and the root of the middle factor has a
    closed form in the sums 1 + fₖ² + fₖ₊₁² + …. Those only grow, so rounding cannot make it fail.
    """
    u[:] = 0.0
    before = 1.0
    for k in range(len(x) - 1, -1, -1):
        row, below = root[k, _block(k) :], u[_block(k) :]
        f = _dot(row, x[_block(k) :])
        after = before + f * f
        scale = 1 / math.sqrt(before * after)
        keep, take = before * scale, f * scale
        for j in range(len(row)):
            row[j], below[j] = keep * row[j] - take * below[j], below[j] + f * row[j]
        before = after


@compiled
def colour(root: np.ndarray, z: np.ndarray, out: np.ndarray) -> None:
    """Write Rᵀz. Standard normals become a draw from N(0, RᵀR)."""
    out[:] = 0.0
    for k in range(len(z)):
        _add(out[_block(k) :], z[k], root[k, _block(k) :])


@compiled
def factorise(triangle: np.ndarray, ridge: float, weight: float, factors: np.ndarray) -> bool:
    """Write M + ridge·I as LDLᵀ, and say whether it is positive definite.

    `triangle` is M's lower half, row after row, but for a factor of `weight` off the diagonal.
    L is triangular, with ones on its diagonal, and D is diagonal. The square `factors` gets L below
    its diagonal, and D⁻¹ as its first row, with 0 for an entry of D that is not positive.
    """
    definite, size, inverses = True, len(factors), factors[0]
    for i in range(size):
        given, row = triangle[i * (i + 1) // 2 :], factors[i]
        for j in range(i):
            row[j] = given[j] * weight
        row[i] = given[i] + ridge
    for k in range(size):  # row k goes from LD to L, and the column below it from M to LD
        row, pivot = factors[k], factors[k, k]
        for j in range(k):
            row[j], pivot = row[j] * inverses[j], pivot - row[j] * inverses[j] * row[j]
        definite = definite and pivot > 0
        inverses[k] = 1 / pivot if pivot > 0 else 0.0
        in_fours = size - (size - k - 1) % 4
        for i in range(k + 1, in_fours, 4):
            _reduce_four(factors[i], factors[i + 1], factors[i + 2], factors[i + 3], row, k)
        for i in range(in_fours, size):
            _reduce(factors[i], row, k)
    return definite


@compiled
def inverse_norm(factors: np.ndarray, z: np.ndarray) -> float:
    """√(zᵀM⁻¹z), given what `factorise` wrote. It spoils z."""
    squares = 0.0
    for i in range(len(z)):
        _reduce(z, factors[i], i)
        squares += z[i] * z[i] * factors[0, i]
    return math.sqrt(max(squares, 0.0))


@compiled
def solve(factors: np.ndarray, z: np.ndarray) -> None:
    """Replace z by M⁻¹z, given what `factorise` wrote."""
    for i in range(len(z)):
        _reduce(z, factors[i], i)
    for i in range(len(z)):
        z[i] *= factors[0, i]
    for i in range(len(z) - 1, 0, -1):
        known = z[i]
        for j in range(i):
            z[j] -= known * factors[i, j]


@compiled
def write_root(triangle: np.ndarray, root: np.ndarray) -> None:
    """Fill `root` with the root of M, which is √D·Lᵀ."""
    factorise(triangle, 0.0, 1.0, root)
    for k in range(len(root) - 1, -1, -1):  # the first row holds D⁻¹ until the end
        root[k, k] = scale = 1 / math.sqrt(root[0, k]) if root[0, k] else 0.0
        for j in range(k + 1, len(root)):
            root[k, j], root[j, k] = scale * root[j, k], 0.0


def _reduce(a: np.ndarray, row: np.ndarray, k: int) -> None:
    """Take from a[k] the dot of the first k entries of `a` and `row`."""
    rest = a[k]
    for j in range(k):
        rest -= a[j] * row[j]
    a[k] = rest


def _reduce_four(
    a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray, row: np.ndarray, k: int
) -> None:
    """`_reduce` four at once, so that `row` is read once."""
    ak, bk, ck, dk = a[k], b[k], c[k], d[k]
    for j in range(k):
        ak, bk = ak - a[j] * row[j], bk - b[j] * row[j]
        ck, dk = ck - c[j] * row[j], dk - d[j] * row[j]
    a[k], b[k], c[k], d[k] = ak, bk, ck, dk


def _block(k: int) -> int:
    return k - k % 8


def _add(out: np.ndarray, weight: float, row: np.ndarray) -> None:
    for j in range(len(out)):
        out[j] += weight * row[j]


@compiled
def _dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


def _write_products(x: np.ndarray, products: np.ndarray) -> None:
    """The triangle of xxᵀ, doubled off the diagonal. Its dot with M's triangle is xᵀMx."""
    for i in range(len(x)):
        row = products[i * (i + 1) // 2 :]
        for j in range(i):
            row[j] = 2 * x[i] * x[j]
        row[i] = x[i] * x[i]


def _find_sparse(x: np.ndarray, places: np.ndarray) -> int:
    """List in `places` where x is not zero, and give their count; or 0 if that does not pay.

    A table's row is mostly zeros, since each category has an entry of its own.
    """
    if len(x) <= _SHORT:
        return 0
    count = 0
    for i in range(len(x)):
        places[count] = i
        count += x[i] != 0
    return count if _SPARSE * count <= len(x) else 0


def _sparse_form(triangle: np.ndarray, x: np.ndarray, places: np.ndarray) -> float:
    """xᵀMx, where x is zero but at `places`."""
    total = 0.0
    for count, i in enumerate(places):
        row, left = triangle[i * (i + 1) // 2 :], 0.0
        for j in places[:count]:
            left += row[j] * x[j]
        total += (2 * left + row[i] * x[i]) * x[i]
    return total


def _sparse_product(
    triangle: np.ndarray, x: np.ndarray, places: np.ndarray, out: np.ndarray
) -> None:
    """Write Mx, where x is zero but at `places`."""
    out[:] = 0.0
    for place in places:
        i = int(place)
        weight, start = x[i], i * (i + 1) // 2
        _add(out[: i + 1], weight, triangle[start:])
        rest, at = out[i + 1 :], start + i
        for j in range(len(rest)):  # the rest of row i is the triangle's column i
            at += i + 1 + j
            rest[j] += weight * triangle[np.uint64(at)]  # unsigned, so not tested for a minus
