"""A person at a browser, through WebDriver, and a server that can be made to misbehave."""

import asyncio
import os
import shutil
import threading
import time

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

PROGRAMS = {
    "chromium": (["chromium", "chromium-browser", "google-chrome"], "chromedriver"),
    "firefox": (["firefox-esr", "firefox"], "geckodriver"),
}
DESKTOP, PHONE = (1280, 720), (390, 664)
PATIENCE = 120  # seconds


def start(name, downloads):
    """Without the browser and its driver on PATH a test skips, except in CI. Selenium never downloads either."""
    program, driver = next(filter(None, map(shutil.which, PROGRAMS[name][0])), None), shutil.which(PROGRAMS[name][1])
    if not (program and driver):
        (pytest.fail if os.environ.get("NODECAST_REQUIRE_BROWSER") else pytest.skip)(f"no {name}, or no driver for it")
    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("--headless")
    if name == "firefox":
        preferences = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
        for preference in (preferences | {"fission.autostart": False, "dom.ipc.processCount": 1}).items():
            options.set_preference(*preference)
        return webdriver.Firefox(options, webdriver.FirefoxService(driver))
    for argument in ("--disable-gpu", "--disable-background-networking", "--disable-component-update"):
        options.add_argument(argument)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


class Tab:
    """Each action waits until the page is at rest, and returns the id of the node that then shows."""

    def __init__(self, driver, handle):
        self._driver, self._handle = driver, handle

    @property
    def driver(self):
        if self._driver.current_window_handle != self._handle:
            self._driver.switch_to.window(self._handle)
        return self._driver

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def open(self, address, size=DESKTOP):
        self.driver.browsing_context.set_viewport(context=self._handle, viewport={"width": size[0], "height": size[1]})
        self._leave()
        self.driver.get(address)
        return self.node()

    def reload(self):
        self._leave()
        self.driver.refresh()
        return self.node()

    def _leave(self):
        """The driver may return before the next document is there, so this one must not pass for it."""
        self.run("document.body?.removeAttribute('aria-busy')")

    def back(self):
        shown = self.run("return document.querySelector('#view > *')")
        self.driver.back()
        until(lambda: self.run("return document.querySelector('#view > *')") != shown)
        return self.node()

    def node(self):
        until(lambda: self.run("return document.body?.getAttribute('aria-busy') === 'false'"))
        return self.text("#node")

    def type(self, *keys):
        """Without waiting."""
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def press(self, *keys):
        self.type(*keys)
        return self.node()

    def element(self, selector, text=""):
        script = "return [...document.querySelectorAll(arguments[0])].find(e => e.textContent.includes(arguments[1]))"
        return until(lambda: self.run(script, selector, text))

    def click(self, selector, text=""):
        self.element(selector, text).click()
        return self.node()

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.value || e.textContent)", selector
        )

    def text(self, selector):
        return next(iter(self.texts(selector)), None)

    def problem(self):
        return self.driver.find_element(By.ID, "problem").text

    def box(self, selector):
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector)

    def sees(self, selector):
        """Whether all of the first such element is on the screen, with nothing over it."""
        return self.run(
            """const element = document.querySelector(arguments[0]), box = element.getBoundingClientRect();
            const at = (x, y) => element.contains(document.elementFromPoint(x, y));
            return box.height > 0 && at(box.left + 5, box.top + 3) && at(box.right - 5, box.bottom - 3);""",
            selector,
        )


class Unreliable:
    """An application whose requests for `held` wait until `resume`, and which fails those for `failing`."""

    def __init__(self, application):
        self.application, self.held, self.failing = application, None, None
        self.waiting = threading.Event()

    def resume(self):
        self.held = None

    async def __call__(self, scope, receive, send):
        deadline = time.monotonic() + PATIENCE
        while scope["path"] == self.held and time.monotonic() < deadline:
            self.waiting.set()
            await asyncio.sleep(0.02)
        if scope["path"] != self.failing:
            return await self.application(scope, receive, send)
        await send({"type": "http.response.start", "status": 502})
        await send({"type": "http.response.body"})
