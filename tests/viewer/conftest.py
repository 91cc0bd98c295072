import os
from unittest import mock

import pytest

import harness
from harness.api import act
from harness.models.interface import Reply, Screenshot
from tests.support import command, playing, sculpting
from tests.support.browser import chromium, find_chromium, viewer
from tests.support.courier_player import courier_player
from tests.support.hostile import MARKUP
from tests.support.server import Server


def hostile_player(request):
    if not any(isinstance(part, Screenshot) for part in request.messages[-1].parts):
        return Reply(text=MARKUP)
    return act("a", notes=f"{MARKUP}\nThere were {len(request.messages)} messages.", text=MARKUP)


def scripted_sculptor(prompt):
    match sculpting.turn_of(prompt):
        case 4:
            return sculpting.decide("rewrite_context", context="Try the east.", notes="The door is east.")
        case 9:
            return sculpting.decide("rollback", turn=6)
    return sculpting.decide("pass_through")


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """A folder whose logs/ holds runs of every kind."""
    home = tmp_path_factory.mktemp("library")
    logs = home / "logs"
    with mock.patch.dict(os.environ, HARNESS_HOME=str(home / "user-index")):
        for seed in (1, 2):
            harness.play(courier_player, rom="courier", seed=seed, turns=110, out=logs / f"sweep/seed{seed}")
        harness.play("explorer", rom="courier", seed=1, turns=60, out=logs / "sweep/explorer")
        harness.play(hostile_player, rom="courier", turns=21, out=logs / "hostile")
        harness.play("random", rom="courier", turns=12, out=logs / "a parent")
        command.harness("fork", f"{logs / 'a parent'}@5", "--turns", 8, "--seed", 3, "--out", logs / "z-fork")
        with Server(sculpting.with_sculptor(scripted_sculptor), keep=True) as server:
            sculptor = {"sculptor": "kimi-k3", "sculptor_base_url": server.base_url("kimi-k3")}
            playing.play(
                server, out=logs / "sculpted", turns=12, sculptor_policy="targeted", max_cost=9, **sculptor
            )
            (home / "bodies").write_bytes(b"\0".join(server.bodies))
    return home


@pytest.fixture(scope="session")
def served(library):
    with viewer(cwd=library) as address:
        yield address


@pytest.fixture(scope="session")
def exported(library):
    command.harness("export", library / "logs", "--format", "html", "--out", "site", cwd=library)
    return library / "site"


@pytest.fixture(params=["server", "disk"])
def site(request):
    """The same page from either source."""
    if request.param == "server":
        return request.getfixturevalue("served")
    return (request.getfixturevalue("exported") / "index.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("There is no chromium on PATH.")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A test fails if its page throws, breaks the security policy or reaches for another host."""
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(60_000)
    faults, own = [], ("http://127.0.0.1:", "file:", "data:")
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    page.close()
    assert not faults
