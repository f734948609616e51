"""Playing agents on envs: `evaluate`, the engines, sweeps, the store and the pools."""
