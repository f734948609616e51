"""`ldp-envs reproduce`: the papers' experiments, one subcommand each."""

import typer

app = typer.Typer(help="Redo a paper's experiment and draw its figure.")
