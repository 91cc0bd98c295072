"""Headless Chromium, and the viewer to point it at."""

import shutil
import subprocess
from contextlib import contextmanager

from tests.support.command import HARNESS

# Without these, Chromium looks up its maker's hosts at every start.
_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=_OFFLINE)
        yield browser
        browser.close()


def viewer(*names, cwd=None, port=0):
    """The address of a real `harness view`."""
    return page_of("view", *names, "--port", port, cwd=cwd)


@contextmanager
def page_of(*arguments, cwd=None):
    """The address that a command prints first, for as long as it serves there."""
    command = [*HARNESS, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=cwd)
    try:
        address = process.stdout.readline().strip()
        assert address, process.stderr.read()
        yield address
    finally:
        process.terminate()
        errors = process.communicate(timeout=30)[1]
    assert "Traceback" not in errors, errors


def wait_for_turn(page, turn):
    page.wait_for_selector(f'main[data-turn="{turn}"]')


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def point_in(locator, across):
    """A point on the first line of an element, a share of the way `across` it."""
    box = locator.evaluate("node => node.getClientRects()[0].toJSON()")
    return box["x"] + across * box["width"], box["y"] + box["height"] / 2


def press_button(page, name):
    page.get_by_role("button", name=name).click()
