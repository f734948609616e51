"""`ldp-envs reproduce`: the papers' experiments, one subcommand each."""

import typer

from ldp_envs.cli import p2b, trust_models, weighted_histogram

app = typer.Typer(help="Redo a paper's experiment and draw its figure.")
app.command("p2b")(p2b.reproduce_p2b)
app.command("trust-models")(trust_models.reproduce_trust_models)
app.command("weighted-histogram")(weighted_histogram.reproduce_weighted_histogram)
