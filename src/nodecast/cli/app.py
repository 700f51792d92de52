"""Gather the commands."""

import gc
import importlib
import pkgutil
from typing import Annotated

import typer

from nodecast import __version__
from nodecast.cli import commands, console
from nodecast.cli.help import GroupedCommand
from nodecast.cli.running import runnable

HELP = """Predict the labels of a graph's nodes from the few that are known.

Start with: nodecast demo

Then, on your own files: nodecast predict edges.csv labels.csv -o predictions.csv
"""
_FIRST = ("predict", "demo")


def build() -> typer.Typer:
    app = typer.Typer(
        help=HELP,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    app.callback()(_main_options)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in dict.fromkeys([*_FIRST, *names]):
        command = importlib.import_module(f"{commands.__name__}.{name}").command
        if isinstance(command, typer.Typer):
            for subcommand in command.registered_commands:
                subcommand.cls = GroupedCommand
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=GroupedCommand)(runnable(command))
    return app


def main(arguments: list[str] | None = None) -> None:
    # Searching the libraries' objects for cycles, as they load and again at exit, takes a quarter of a small job.
    gc.set_threshold(200_000)
    console.escape_unencodable()
    try:
        build()(arguments, prog_name="nodecast")
    finally:
        gc.freeze()


def _print_version(asked: bool) -> None:
    if asked:
        print(f"nodecast {__version__}")
        raise typer.Exit


def _main_options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass
