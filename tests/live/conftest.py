import threading
from contextlib import contextmanager

import pytest
import uvicorn

from nodecast.live.server import listening


@pytest.fixture(scope="session")
def serving():
    """`with serving(application) as address`: on 127.0.0.1, in a thread."""

    @contextmanager
    def serve(application, port=0):
        server = uvicorn.Server(uvicorn.Config(application, log_level="error", lifespan="off", ws="none"))
        with listening.listen("127.0.0.1", port, None) as listener:
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                yield listening.address_of(listener)
            finally:
                server.should_exit = True
                thread.join()

    return serve
