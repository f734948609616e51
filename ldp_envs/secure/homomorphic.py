"""Sums under BFV encryption (Fan and Vercauteren 2012), on TenSEAL.

Users encrypt with the public key, and one server adds the ciphertexts, which it cannot read. The
key holder decrypts totals only. The two must not collude: together they can open any report.
"""

from typing import Any

from ldp_envs.checks import import_extra

_DEGREE = 4096
_MODULUS = 1_099_511_480_321  # a prime just under 2⁴⁰ that is 1 modulo twice the degree


class EncryptedSums:
    """Several running sums, called slots, with the methods of `SharedSums`.

    `held[slot]` is all that the server keeps. A fresh ciphertext's own noise may grow 2²⁴-fold
    before it spoils the value, and a sum of n grows it about √n-fold, so only `capacity` binds.
    """

    capacity = _MODULUS // 2

    def __init__(self) -> None:
        tenseal = import_extra("tenseal", "crypto")
        keys = tenseal.context(tenseal.SCHEME_TYPE.BFV, _DEGREE, _MODULUS, n_threads=1)
        self.__setstate__((keys.serialize(save_secret_key=True, save_relin_keys=False), {}))

    def reseed(self, seed: int | None) -> None:
        """Nothing to do: encryption always draws from the operating system, and decrypts alike."""

    def encrypt(self, value: int) -> Any:
        return self._tenseal.bfv_vector(self.public, [value])

    def deposit(self, slot: int, value: int) -> None:
        """A user encrypts a value, and the server adds it to the slot."""
        report = self.encrypt(value)
        self.held[slot] = report.add_(self.held[slot]) if slot in self.held else report

    def withdraw(self, slot: int) -> int:
        """The server hands the total to the key holder, who publishes what it holds."""
        return int(self.held.pop(slot).decrypt(self._secret)[0]) if slot in self.held else 0

    def forget_sums(self) -> None:
        self.held.clear()

    def __getstate__(self) -> tuple[bytes, dict[int, bytes]]:
        """TenSEAL's objects do not pickle. A copy holds every party's state, the key included."""
        return self._keys, {slot: total.serialize() for slot, total in self.held.items()}

    def __setstate__(self, state: tuple[bytes, dict[int, bytes]]) -> None:
        self._tenseal = import_extra("tenseal", "crypto")
        self._keys, held = state
        self.public = self._tenseal.context_from(self._keys, n_threads=1)
        self._secret = self.public.secret_key()
        self.public.make_context_public()
        self.held = {
            slot: self._tenseal.bfv_vector_from(self.public, total) for slot, total in held.items()
        }
