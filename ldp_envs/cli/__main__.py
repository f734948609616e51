"""`python -m ldp_envs.cli`."""

from ldp_envs.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
