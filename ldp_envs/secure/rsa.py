"""Textbook RSA, the oldest homomorphic cipher (Rivest, Shamir and Adleman 1978). For teaching.

E(m) = m^e mod N, so E(a)·E(b) = E(a·b) mod N: a server can multiply numbers that it cannot read.
"""

import math
from collections.abc import Iterable

from ldp_envs.checks import check_count, import_extra
from ldp_envs.secure._integers import as_integer


class TextbookRSA:
    """A fresh key pair that multiplies under encryption. Needs the `crypto` extra.

    **It cannot hide a click.** Encryption is deterministic, so anyone can encrypt each possible
    value and compare.

    `bits` is the length of the key's modulus.
    """

    def __init__(self, bits: int = 2048) -> None:
        bits = check_count("bits", bits, 8192, least=1024)
        rsa = import_extra("cryptography.hazmat.primitives.asymmetric.rsa", "crypto")
        key = rsa.generate_private_key(65537, bits).private_numbers()
        self.modulus: int = key.public_numbers.n
        self.exponent: int = key.public_numbers.e
        self._secret: int = key.d

    def encrypt(self, value: int) -> int:
        """What a user does, with the public key."""
        return pow(self._checked("a value", value), self.exponent, self.modulus)

    def multiply(self, ciphertexts: Iterable[int]) -> int:
        """What the server does. It cannot tell when the product passes the modulus and wraps."""
        product = 1
        for ciphertext in ciphertexts:
            product = product * self._checked("a ciphertext", ciphertext) % self.modulus
        return product

    def decrypt(self, ciphertext: int) -> int:
        """What the key holder does."""
        return pow(self._checked("a ciphertext", ciphertext), self._secret, self.modulus)

    def product(self, values: Iterable[int]) -> int:
        """All three steps, after checking that the product will fit."""
        integers = [self._checked("a value", value) for value in values]
        self._checked("the product", math.prod(integers))
        return self.decrypt(self.multiply(map(self.encrypt, integers)))

    def _checked(self, what: str, value: int) -> int:
        if not 0 <= as_integer(value) < self.modulus:
            bits = self.modulus.bit_length()
            raise ValueError(f"{what} would overflow: it must lie from 0 to the {bits}-bit modulus")
        return int(value)
