"""What every other part builds on: problems, feedback, errors, streams and the registry."""
