"""A sheet of a workbook, as the text that saving it as CSV would give, with every digit.

A few bytes of a workbook can stand for gigabytes of cells, and calamine allocates them all before it reports a size.
So it runs in a process of its own, with limits on memory and time that hold for every format.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress

from nodecast.core.errors import InputError, NodecastError
from nodecast.core.extras import require
from nodecast.io.sheet_reader import Request

EDGE_SHEETS = ("edges", "edge", "links", "network", "graph")
LABEL_SHEETS = ("labels", "nodes", "vertices", "classes")

_READER = "from nodecast.io.sheet_reader import main; main()"
_POLL_SECONDS = 0.02
_PYTHON_FAILED = 1  # the exit code of an uncaught exception


def sheet_text(name: str, data: bytes, sheet: str | None, usual: tuple[str, ...]) -> tuple[str, bytes]:
    """The sheet's name, and its cells separated by tabs. Of several sheets, one with a `usual` name is meant."""
    require("python_calamine", "excel", "Reading a workbook")
    request, pipe = Request(name, data, sheet, usual), subprocess.PIPE
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path))), "RUST_BACKTRACE": "0"}
    command = [sys.executable, "-P", "-c", _READER]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as reader:
        threading.Thread(target=_watch, args=(reader.pid, request), daemon=True).start()
        try:
            output, complaint = reader.communicate(pickle.dumps(request))
        finally:
            reader.kill()
    if reader.returncode == _PYTHON_FAILED:
        raise NodecastError(f"The reader of {name} failed: {complaint.decode(errors='replace').strip()[-300:]}")
    answer = request.too_large() if reader.returncode else pickle.loads(output)
    if isinstance(answer, InputError):
        raise answer
    return answer


def _watch(pid: int, request: Request) -> None:
    """Stop the reader at its limits. On Linux the system refuses it the memory first."""
    import psutil

    with suppress(psutil.Error):  # it has ended
        reader = psutil.Process(pid)
        while reader.memory_info().rss < request.most_memory and sum(reader.cpu_times()[:2]) < request.most_seconds:
            time.sleep(_POLL_SECONDS)
        reader.kill()
