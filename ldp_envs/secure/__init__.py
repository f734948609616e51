"""Sums that no server can take apart: secret sharing and homomorphic encryption.

Cryptography hides the inputs and not the result. `wrappers.SecureRelease` adds the noise.
"""

from ldp_envs.secure.rsa import TextbookRSA
from ldp_envs.secure.sharing import combine, split
from ldp_envs.secure.sums import secure_sum

__all__ = ["TextbookRSA", "combine", "secure_sum", "split"]
