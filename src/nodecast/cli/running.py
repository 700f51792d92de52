"""What happens around every command: shared options are unpacked, and failures become a sentence and an exit code."""

import dataclasses
import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from typing import Annotated, Any, get_args

import typer

from nodecast.cli import console
from nodecast.core.errors import InputError, NodecastError
from nodecast.core.extras import MissingExtraError
from nodecast.io.protection import protecting

FAILED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141

# The value of any other option or argument is taken for a file, so that a new input is protected without being listed.
_NOT_FILES = {"CLASS", "COLUMN", "NAME", "NODE", "[NODE]...", "SPEC", "TEXT"}
_KEYWORD = inspect.Parameter.KEYWORD_ONLY
_Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print only warnings: no summary and no progress.")]


def runnable(command: Callable[..., None]) -> Callable[..., None]:
    """`command` as Typer runs it. A parameter whose type is a dataclass stands for that class's fields."""
    parameters = inspect.signature(command, eval_str=True).parameters

    @functools.wraps(command)
    def run(quiet: bool = False, **values: Any) -> None:
        try:
            with console.reporting(quiet), protecting(_files(flat, values)):
                command(**{name: _gathered(parameter, values) for name, parameter in parameters.items()})
            sys.stdout.flush()
        except NodecastError as error:
            _stop(BAD_INPUT if isinstance(error, InputError | MissingExtraError) else FAILED, f"Error: {error}")
        except MemoryError:
            _stop(FAILED, "Error: There is not enough memory for this job.")
        except KeyboardInterrupt:
            _stop(INTERRUPTED, "Interrupted.")
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it exits
            raise typer.Exit(PIPE_CLOSED) from None
        except OSError as error:
            _stop(FAILED, f"Error: {error}")

    flat = {field.name: field for parameter in parameters.values() for field in _fields(parameter)}
    flat["quiet"] = inspect.Parameter("quiet", _KEYWORD, default=False, annotation=_Quiet)
    run.__signature__ = inspect.Signature(list(flat.values()))  # type: ignore[attr-defined]
    run.__annotations__ = {name: field.annotation for name, field in flat.items()}
    return run


def _files(fields: dict[str, inspect.Parameter], values: dict[str, Any]) -> Iterator[str]:
    """Every word of the command line that may name a file, also as the FILE of NAME=FILE."""
    for name, value in values.items():
        if not any(getattr(part, "metavar", None) in _NOT_FILES for part in get_args(fields[name].annotation)):
            for word in value if isinstance(value, list | tuple) else [value]:
                if isinstance(word, str | os.PathLike):
                    text = os.fspath(word)
                    yield text
                    if "=" in text and not os.path.exists(text):
                        yield text.partition("=")[2]


def _members(parameter: inspect.Parameter) -> list[inspect.Parameter] | None:
    group = parameter.annotation
    if isinstance(group, type) and dataclasses.is_dataclass(group):
        return list(inspect.signature(group, eval_str=True).parameters.values())
    return None


def _fields(parameter: inspect.Parameter) -> list[inspect.Parameter]:
    members = _members(parameter)
    return [parameter.replace(kind=_KEYWORD)] if members is None else [f for m in members for f in _fields(m)]


def _gathered(parameter: inspect.Parameter, values: dict[str, Any]) -> Any:
    members = _members(parameter)
    if members is None:
        return values[parameter.name]
    return parameter.annotation(**{member.name: _gathered(member, values) for member in members})


def _stop(code: int, message: str) -> None:
    print(console.printable(message), file=sys.stderr)
    raise typer.Exit(code)
