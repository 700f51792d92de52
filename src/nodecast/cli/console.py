"""Standard error: the summary, progress bars, and the notice that a first run is compiling."""

import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from nodecast.core.notes import is_warning
from nodecast.core.progress import Advance, listening

COMPILING = "Compiling for this machine. It takes some seconds, once for each kind of job."

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_quiet = ContextVar("quiet", default=False)


def escape_unencodable() -> None:
    """Print a character that the console's encoding lacks as an escape. Tables are written as UTF-8 regardless."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def say(line: str, details: Iterable[str] = ()) -> None:
    """A line of the summary, with details indented below it. Under `--quiet`, only the details that are warnings."""
    lines = [*filter(is_warning, details)] if _quiet.get() else [line, *(f"  {detail}" for detail in details)]
    if lines:
        print(printable("\n".join(lines)), file=sys.stderr)


def is_quiet() -> bool:
    return _quiet.get()


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    """`1 node`, `2,000 nodes`, `3 classes`."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


@contextmanager
def reporting(quiet: bool) -> Iterator[None]:
    """Within the block, draw progress on a terminal and announce compiling, unless `quiet`."""
    with ExitStack() as stack:
        stack.callback(_quiet.reset, _quiet.set(quiet))
        if not quiet:
            stack.enter_context(_announcing_compilation())
            if sys.stderr.isatty():
                stack.enter_context(listening(_Bars().bar))
        yield


def _announcing_compilation() -> Any:
    from numba.core import event

    class Notice(event.Listener):
        given = False

        def on_start(self, _: Any) -> None:
            if not self.given:
                self.given = True
                print(COMPILING, file=sys.stderr)

        def on_end(self, _: Any) -> None:
            pass

    return event.install_listener("numba:compile", Notice())


class _Bars:
    """A bar for each piece of work under way. They vanish when it is done."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        self._display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )

    @contextmanager
    def bar(self, description: str, total: float | None) -> Iterator[Advance]:
        self._display.start()
        task = self._display.add_task(printable(description), total=total)
        try:
            yield lambda amount: self._display.advance(task, amount)
        finally:
            self._display.remove_task(task)
            if not self._display.tasks:
                self._display.stop()
