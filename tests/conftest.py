import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data sets and sample files. Tests that need it skip without it, except in CI."""
    folder = Path(os.environ.get("NODECAST_SHARED", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("NODECAST_REQUIRE_SHARED") else pytest.skip)(f"{folder} is missing")
    return folder


@pytest.fixture
def saved(tmp_path):
    """`saved(text or bytes)` is the path of a file that holds it."""

    def save(content, name="file.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture(scope="module")
def browser():
    """Chromium. Without one on PATH a test skips, except in CI."""
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        (pytest.fail if os.environ.get("NODECAST_REQUIRE_BROWSER") else pytest.skip)("there is no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
