"""The system's Chromium, driven by Playwright and kept on loopback."""

import os
import shutil
from contextlib import contextmanager

import pytest

from jujiao.fetch.browser import find_chromium

needs_chromium = pytest.mark.skipif(
    not (find_chromium() or os.environ.get("CI")), reason="Chromium is missing"
)

_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_PLAYWRIGHT_ONLY = ["--disable-back-forward-cache"]


def require(found, name):
    """Skip where a program is missing, but never in CI, where that would hide the test."""
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"install {name}")
    return found


@contextmanager
def chromium():
    path = require(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=_ARGUMENTS, ignore_default_args=_PLAYWRIGHT_ONLY
        )
        try:
            yield browser
        finally:
            browser.close()
