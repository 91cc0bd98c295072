import subprocess
from pathlib import Path

import httpx
import pytest

import harness as api
from harness.record import events as ev
from tests.support.browser import chromium, find_chromium, page_of
from tests.support.command import HARNESS, harness
from tests.support.full_disk import full_disk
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


def person(*options):
    return page_of("--model", "human", *options, "--out", "run")


def click(page, name):
    page.get_by_role("button", name=name).click()
    settled(page)


def test_every_save_is_in_the_log_and_on_the_page_after_a_resume(browser):
    with person() as address:
        page = opened(browser, address)
        for number in range(5):
            page.get_by_label("Notes").fill(f"version {number}")
            assert page.inner_text("#saved") != "Saved"
            click(page, "Save")
            assert (page.inner_text("#saved"), recorded(ev.Notes, "text")[-1]) == (
                "Saved",
                f"version {number}",
            )
        page.close()
    with page_of("resume", "run") as address:
        assert opened(browser, address).get_by_label("Notes").input_value() == "version 4"
    assert not recorded(ev.Played, "buttons")


def test_every_line_that_is_sent_is_in_the_notes(browser):
    with person("--rule", "append") as address:
        page = opened(browser, address)
        for number in range(5):
            page.fill("[name=notes]", f"line {number}")
            click(page, "Send")
            assert page.inner_text("#notebook pre") == recorded(ev.Notes, "text")[-1]
            assert page.inner_text("#notebook pre").endswith(f"line {number}")
        assert page.inner_text("#notebook .size").startswith("34 of ")


@pytest.mark.parametrize(("rule", "box"), [("new", "#notes"), ("new", "#handoff"), ("append", "#tools")])
def test_what_is_typed_is_kept_or_the_page_asks(browser, rule, box):
    with person("--rule", rule, "--set", "handoff_every=1") as address:
        page = opened(browser.new_context(), address)  # A page with a context of its own closes unasked.
        asked = []
        page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
        press(page, "x")
        page.fill(f"{box} textarea", "typed")
        with page.expect_event("dialog"):
            page.close(run_before_unload=True)
        click(page, "Stop for now")
        if box == "#notes":
            page.wait_for_selector("#farewell")
            assert (asked, recorded(ev.Notes, "text")) == (["beforeunload"], ["typed"])
        else:
            assert (asked, page.input_value(f"{box} textarea")) == (["beforeunload", "confirm"], "typed")


def test_bytes_are_counted_and_a_long_handoff_stays_to_be_shortened(browser):
    with person("--rule", "tight", "--set", "handoff_every=2") as address:
        page = opened(browser, address)
        page.get_by_label("Notes").fill("é" * 100)
        assert page.inner_text("#notes .size") == "200 of 500 bytes"
        press(page, "Escape", "x")
        assert "due in 1 turn. Beside these notes, it has room for 300 bytes" in page.inner_text("main")
        press(page, "x")
        for markup in ("a <|sep|> b", '{"buttons": ["a"]}') * 2:
            page.get_by_label("Handoff").fill(markup)
            click(page, "Hand off")
            assert "markup" in page.inner_text("#notice")
        page.get_by_label("Handoff").fill("x" * 301)
        for _ in range(4):
            click(page, "Hand off")
            assert page.inner_text("#handoff .size.over") == "301 of 300 bytes"
            assert "over the 300" in page.inner_text("#notice")
        assert "tool" not in page.inner_text("main")
        page.get_by_label("Notes").fill("é" * 99)
        assert page.inner_text("#handoff .size:not(.over)") == "301 of 302 bytes"
        click(page, "Hand off")
    assert (recorded(ev.Handoff, "text"), recorded(ev.Notes, "text")[-1]) == (["x" * 301], "é" * 99)


def test_notes_that_are_too_long_hold_the_press_and_full_ones_can_do_without_a_handoff(browser):
    with person("--rule", "tight", "--set", "handoff_every=1") as address:
        page = opened(browser, address)
        page.get_by_label("Notes").fill("x" * 501)
        press(page, "Escape", "x")
        assert "Not saved" in page.inner_text("#told") and not recorded(ev.Played, "buttons")
        page.get_by_label("Notes").fill("x" * 500)
        press(page, "Escape", "x")
        click(page, "Go on without one")
        assert "No handoff was kept" in page.inner_text("#told")
    assert recorded(ev.Cut, "failed_handoff") == [True] and api.replay("run")


def test_a_row_over_the_limit_stays(browser):
    with person() as address:
        page = opened(browser, address)
        press(page, *["Shift+x"] * 45, "Space")
        assert page.inner_text("#lined-up .size.over") == "45 of 40 presses"
        assert "allows 40" in page.inner_text("#notice")
        press(page, *["Backspace"] * 5, "Space")
        assert page.is_hidden("#lined-up")
    assert recorded(ev.Played, "buttons") == [("a",) * 40]


def test_keys_play_after_a_click_on_anything(browser):
    with person() as address:
        page = opened(browser, address)
        for target in ("summary", "#notes button"):
            page.click(target)
            press(page, "Space", "Enter")
        assert page.is_visible("#system")
    assert recorded(ev.Played, "buttons") == [(), ("start",)] * 2


def test_a_write_that_fails_shows_the_cause_and_leaves_the_text(browser):
    command = [*HARNESS, "--model", "human", "--out", "run"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            page = opened(browser, process.stdout.readline().strip())
            page.get_by_label("Notes").fill("typed")
            with full_disk(process.pid):
                click(page, "Save")
            assert "disk is full" in page.inner_text("#notice") and page.inner_text("#saved") != "Saved"
            assert page.get_by_label("Notes").is_visible() and process.wait(30) == 1
        finally:
            process.kill()


def test_the_page_says_when_a_handoff_pushes_out_notes(browser):
    with person("--rule", "append", "--set", "memory_bytes=100", "--set", "handoff_every=1") as address:
        page = opened(browser, address)
        page.fill("[name=notes]", "o" * 30 + "\n" + "n" * 29)
        click(page, "Send")
        assert "room for 40 bytes. A longer one pushes out" in page.inner_text("#next-handoff")
        press(page, "x")
        for size in (40, 41):
            page.get_by_label("Handoff").fill("x" * size)
            assert page.is_visible("#pushes-out") == (size == 41)
        click(page, "Hand off")
    assert recorded(ev.Notes, "text")[-1] == "n" * 29


def test_two_tabs_keep_each_others_notes(browser):
    with person() as address:
        one, other = opened(browser, address), opened(browser, address)
        for page, line in ((one, "from one"), (other, "from the other")):
            page.get_by_label("Notes").fill(f"both\n{line}")
            click(page, "Save")
        assert "another tab" in other.inner_text("#notice")
        press(other, "x")
    assert recorded(ev.Notes, "text")[-1] == "both\nfrom one\nfrom the other"
