"""The public import paths of `ldp_envs.studies`."""
