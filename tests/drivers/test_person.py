from pathlib import Path

import httpx
import pytest

import harness as api
from harness.record import events as ev
from tests.support.browser import chromium, find_chromium, page_of
from tests.support.command import harness
from tests.support.hostile import MARKUP


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("Chromium is not installed.")
    with chromium() as browser:
        yield browser


def settled(page):
    page.wait_for_selector('main[aria-busy="false"]', state="attached")


def opened(browser, address, **options):
    page = browser.new_page(**options)
    page.goto(address)
    settled(page)
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settled(page)


def recorded(kind, field):
    return [getattr(event, field) for event in api.open_run("run").events if isinstance(event, kind)]


def test_a_person_plays_25_turns_with_a_reload(browser):
    with page_of("--model", "human", "--name", "ada", "--turns", 25, "--out", "run") as address:
        page = opened(browser, address)
        press(page, "Enter", "x", "Shift+ArrowUp", "Shift+ArrowLeft", "Backspace", "z", "Space")
        page.get_by_label("Notes").fill(MARKUP)
        page.reload()
        settled(page)
        assert page.get_by_label("Notes").input_value() == MARKUP
        for _ in range(16):
            page.get_by_role("button", name="Down").click()
            settled(page)
        page.keyboard.type(f"xz {MARKUP}")
        press(page, "Control+Enter")
        assert page.inner_text("#last-handoff pre") == f"xz {MARKUP}"
        press(page, *["ArrowRight"] * 5)
        assert "has ended" in page.inner_text("#farewell")
    first = [("start",), ("a",), ("up", "b"), ()]
    assert recorded(ev.Played, "buttons") == first + [("down",)] * 16 + [("right",)] * 5
    assert recorded(ev.Notes, "text") == [MARKUP]
    run = api.open_run("run")
    assert run.external and run.header.setup.model.name == "ada" and api.replay(run)


def test_holds_and_chords_by_keyboard_and_by_mouse(browser):
    with page_of("--model", "human", "--rule", "action", "--out", "run") as address:
        page = opened(browser, address)
        press(page, "ArrowRight+x")
        page.get_by_label("Frames to hold").fill("30")
        page.get_by_role("button", name="Together").click()
        page.click('[data-button="left"]')
        page.click('[data-button="b"]')
        page.click("#send")
        settled(page)
    assert recorded(ev.Played, "buttons") == [("right+a",), ("left+b:30",)]


def test_any_tool_has_a_form(browser):
    with page_of("--model", "human", "--rule", "edit", "--set", "window=whole", "--out", "run") as address:
        page = opened(browser, address)
        for field, text in (("add", "one\ntwo"), ("change", '[{"old": "two", "new": "three"}]')):
            page.fill(f"[name={field}]", text)
            press(page, "Control+Enter")
        assert page.inner_text("#notebook pre") == "one\nthree"
        press(page, "x")
    assert recorded(ev.Played, "buttons") == [("a",)]


def test_only_its_own_page_may_press():
    with page_of("--model", "human", "--out", "run") as address, httpx.Client(trust_env=False) as client:
        origin, token = address.split("/#")
        own = {"X-Token": token, "Origin": origin}
        question = client.get(f"{origin}/page", headers=own).json()["question"]
        answer = {"question": question, "calls": [{"tool": "press_button", "arguments": {"buttons": ["a"]}}]}
        before = Path("run/events.jsonl").read_bytes()
        assert client.get(f"{origin}/page").status_code == 403
        for headers in (
            {"Origin": origin},
            {"X-Token": token},
            own | {"X-Token": token[:-1]},
            own | {"Origin": "null"},
            own | {"Origin": "http://127.0.0.1"},
            own | {"Origin": "http://other.test", "Host": "other.test"},
        ):
            for path in ("answer", "leave"):
                assert client.post(f"{origin}/{path}", json=answer, headers=headers).status_code == 403
        for body in (b"{", b"[]", b"\xff", b'{"question": "stale", "handoff": "x"}'):
            assert client.post(f"{origin}/answer", content=body, headers=own).status_code == 400
        assert Path("run/events.jsonl").read_bytes() == before
        statuses = [client.post(f"{origin}/answer", json=answer, headers=own).status_code for _ in range(2)]
        assert statuses == [200, 400]
    assert (api.open_run("run").status, recorded(ev.Played, "buttons")) == ("waiting", [("a",)])


def test_a_person_goes_on_from_a_models_turn_and_a_sweep_from_theirs(browser):
    harness("--model", "random", "--turns", 2, "--out", "machine")
    for command in (
        ("fork", "machine@2", "--model", "human", "--turns", 9, "--out", "run"),
        ("resume", "run"),
    ):
        with page_of(*command) as address:
            page = opened(browser, address, viewport={"width": 360, "height": 700}, has_touch=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            page.tap('[data-button="a"]')
            settled(page)
            page.get_by_role("button", name="Stop for now").click()
            page.wait_for_selector("#farewell")
    assert recorded(ev.Played, "buttons")[2:] == [("a",), ("a",)]
    assert "human's run" in harness("turn", "run", expect=2).stderr
    harness("sweep", "--from", "run@4", "--model", "random", "--seeds", 1, "--turns", 5, "--out", "sweep")
    assert api.replay(next(Path("sweep").glob("*seed1")))
