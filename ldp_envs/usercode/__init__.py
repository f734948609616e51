"""Users' code: loading it, telling it from ours, hashing it and wording its errors.

origin       whose code a class, a file or a frame is
loading      `import_object`, from a path such as "mine:Agent"
failures     an error as one line, with its place in the user's file
hashing      `fingerprint`, a hash of the code that is loaded
packing      carries that code to a worker
"""

from ldp_envs.usercode.failures import (
    CodeError,
    SignatureError,
    definition_of,
    describe_failure,
    one_line,
    users_line,
    wants_traceback,
)
from ldp_envs.usercode.hashing import fingerprint, nested_code, source_hash
from ldp_envs.usercode.loading import import_module_of, import_object, imported
from ldp_envs.usercode.origin import (
    is_building_block,
    is_installed,
    is_our_class,
    is_our_module,
    is_ours,
    is_users_frame,
)
from ldp_envs.usercode.packing import call_unpacked, portable, portable_if_possible
