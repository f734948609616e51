"""The `ldp-envs` command: one file a command, which parses and prints and computes nothing."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

import typer

from ldp_envs.cli import audit, histogram, listing, play, report, reproduce, run, suite
from ldp_envs.cli.console import errors

app = typer.Typer(
    help="Bandit problems with differentially private feedback.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(run.run)
app.command()(report.report)
app.command()(play.play)
app.command()(histogram.histogram)
app.command()(audit.audit)
app.command()(suite.suite)
app.command("list")(listing.list_parts)
app.add_typer(reproduce.app, name="reproduce")


def main(args: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Any error becomes one line."""
    args = list(sys.argv[1:] if args is None else args) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no ε
        sys.stdout.reconfigure(errors="replace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: errors.print(f"warning: {message}")
            return app(args, prog_name="ldp-envs", standalone_mode=False) or 0
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except Exception as error:
        if os.environ.get("LDP_ENVS_DEBUG"):
            raise
        errors.print(f"error: {' '.join(_explain(error).split())}")
        return 2


def _explain(error: Exception) -> str:
    if hasattr(error, "format_message"):  # a usage error
        return str(error.format_message())
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, ValueError | TypeError | OSError | ImportError):
        return str(error)
    return f"{type(error).__name__}: {error} (set LDP_ENVS_DEBUG=1 for the traceback)"
