"""One exact sum, over either carrier."""

from collections.abc import Iterable

from ldp_envs.checks import check_choice
from ldp_envs.secure._integers import as_integer, check_fits
from ldp_envs.secure.homomorphic import EncryptedSums
from ldp_envs.secure.sharing import SharedSums

Carrier = SharedSums | EncryptedSums


def make_carrier(carrier: str, servers: int | None, slots: int, stream: str = "shares") -> Carrier:
    if check_choice("carrier", carrier, ("shares", "encrypted")) == "shares":
        return SharedSums(slots, 3 if servers is None else servers, stream)
    if servers is not None:
        raise ValueError(f'servers={servers!r} needs carrier="shares": ciphertexts go to one')
    return EncryptedSums()


def secure_sum(
    values: Iterable[int], *, carrier: str = "shares", servers: int | None = None
) -> int:
    """The exact sum of whole numbers, none of which any server sees. The sum gets no noise.

    Args:
        carrier: "shares", or "encrypted", which needs the `crypto` extra.
        servers: How many hold shares; 3 if not given.

    >>> secure_sum([4, -9, 2])
    -3
    """
    sums, integers = make_carrier(carrier, servers, 1), [as_integer(value) for value in values]
    check_fits("a value", max(map(abs, integers), default=0), sums.capacity)
    check_fits("the total", sum(integers), sums.capacity)  # real servers would need public bounds
    for value in integers:
        sums.deposit(0, value)
    return sums.withdraw(0)
