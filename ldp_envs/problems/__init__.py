"""Our problems, and the env that holds any problem. Nothing here adds noise."""
