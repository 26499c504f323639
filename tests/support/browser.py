"""A real Chromium, and a tab that notes what a page must never do."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.programs import IS_ROOT

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
# Test machines have no graphics card, so WebGL is drawn in software.
FLAGS = ["--enable-unsafe-swiftshader", "--use-angle=swiftshader", "--disable-quic"]
PATIENCE_MS = 120_000


@contextmanager
def chromium():
    """It raises, and so fails the test, where there is no way to get a browser."""
    with sync_playwright() as playwright:
        path = _on_path() or _installed(playwright)
        with playwright.chromium.launch(executable_path=path, args=FLAGS) as browser:
            yield browser


class Tab:
    """A page in a fresh profile. It collects `errors`, and requests that go `elsewhere`."""

    def __init__(self, browser, url, **options):
        self.errors, self.elsewhere = [], []
        self._own = (f"{url}/", f"blob:{url}/", "data:")
        self._context = browser.new_context(base_url=url, **options)
        self._context.set_default_timeout(PATIENCE_MS)
        self._context.on("console", self._note_message)
        self._context.on("weberror", lambda thrown: self.errors.append(str(thrown.error)))
        self._context.on("request", self._note_request)
        self.page = self._context.new_page()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._context.close()

    def _note_message(self, message):
        if message.type == "error":
            self.errors.append(message.text)

    def _note_request(self, request):
        if not request.url.startswith(self._own):
            self.elsewhere.append(request.url)


def _on_path():
    return next(filter(None, map(shutil.which, (*NAMES, MAC_CHROME))), None)


def _installed(playwright):
    own = playwright.chromium.executable_path
    if Path(own).exists():
        return own
    if IS_ROOT and shutil.which("apt-get"):
        subprocess.run(["apt-get", "update"], check=True)
        subprocess.run(["apt-get", "install", "-y", "chromium"], check=True)
        return _on_path()
    subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    return own
