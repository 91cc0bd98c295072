"""Reading a run with mouse, keys or a finger, on a laptop or a phone."""

import pytest
from playwright.sync_api import expect

from tests.support import command
from tests.support.browser import drag, point_in, press_button, wait_for_turn
from tests.support.scripted_runs import walking, write_run

FILLER = "".join(f"Room {number} is empty.\n" for number in range(60))


@pytest.fixture(scope="module")
def wordy(tmp_path_factory):
    """A run that stalls, and whose thoughts and notes are longer than their panels."""
    home = tmp_path_factory.mktemp("wordy")
    thoughts = dict.fromkeys(range(1, 121), f"{FILLER}I throw a Poké Ball.")
    notes = {2: FILLER, 70: f"{FILLER}The café sells maps.", 80: f"{FILLER}The café sells maps.\nGo on."}
    write_run(home / "run", 120, notes, thoughts=thoughts, play=walking(lambda turn: 48 * min(turn, 30)))
    command.harness("export", "run", "--format", "html", "--out", "site", cwd=home)
    return (home / "site/index.html").as_uri() + "#/run/run"


def test_a_hit_is_marked_and_in_view_and_the_list_keeps_its_place(page, wordy):
    page.goto(wordy)
    press_button(page, "Search")
    page.keyboard.type("poke ball")
    hit = page.locator(".results a").nth(90)
    hit.click()
    wait_for_turn(page, 91)
    expect(page.locator(".story mark")).to_have_text("Poké Ball")
    expect(page.locator(".story mark")).to_be_in_viewport(ratio=1)
    press_button(page, "Events")
    press_button(page, "Search")
    expect(hit).to_be_in_viewport()
    page.keyboard.type("CAFE")
    page.locator(".results a").click()
    wait_for_turn(page, 70)
    expect(page.locator(".notes .statement mark")).to_have_text("café")
    expect(page.locator(".notes mark")).to_be_in_viewport(ratio=1)


def test_notes_can_be_selected_and_lanes_ignore_a_drag_from_elsewhere(page, wordy):
    page.clock.install()
    page.goto(f"{wordy}/75")
    statement, track = page.locator(".statement").last, page.locator(".track").first
    expect(page.locator('[data-lane="Stalls"]')).to_be_visible()
    expect(statement).to_be_in_viewport()
    page.mouse.dblclick(*point_in(statement, 0.3))
    assert page.evaluate("getSelection().toString()") == "café"
    page.clock.run_for(1000)
    drag(page, point_in(statement, 0.005), point_in(statement, 0.99))
    assert page.evaluate("getSelection().toString()") == "The café sells maps"
    drag(page, point_in(page.locator(".stage"), 0.01), point_in(track, 0.1))
    page.clock.run_for(1000)
    expect(page.get_by_label("Scrubber")).to_have_value("75")
    drag(page, point_in(track, 0.1), point_in(page.locator(".notes-panel"), 0.99))
    wait_for_turn(page, 120)


def test_the_footer_of_the_notes_stays_still_under_the_pointer(page, wordy):
    page.goto(f"{wordy}/80")
    footer = page.locator(".notes-panel footer")
    expect(footer).to_contain_text("Click a fact")
    before = footer.bounding_box()
    page.locator(".statement").last.hover()
    expect(footer).to_contain_text("First written at turn 80")
    assert footer.bounding_box() == before


def test_the_focus_stays_put(page, wordy):
    page.goto(f"{wordy}/100")
    expect(page.locator(".statement").first).to_be_attached()
    notes = page.locator(".notes-panel .scroll")
    notes.focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    wait_for_turn(page, 2)
    expect(notes).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Back")).to_be_focused()
    page.keyboard.press(" ")
    wait_for_turn(page, 1)
    press_button(page, "Events")
    page.keyboard.press(" ")
    expect(page.get_by_role("spinbutton")).not_to_have_value("1")


def test_on_a_phone_a_finding_brings_its_turn_into_view(page, wordy):
    page.set_viewport_size({"width": 390, "height": 660})
    page.goto(wordy)
    press_button(page, "Findings")
    finding = page.locator(".entry").first
    finding.evaluate("entry => entry.scrollIntoView()")
    expect(page.locator(".picture img")).not_to_be_in_viewport(ratio=1)
    finding.click()
    expect(page.locator(".picture img")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(
    ("route", "part"), [("run/sculpted/9", ".callout.violet"), ("pair/seed1/seed2/turn/90", ".notes-diff")]
)
def test_a_short_laptop_screen_holds_the_whole_page(page, served, route, part):
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(f"{served}#/{route}")
    for each in (part, ".dock", ".picture img"):
        expect(page.locator(each).first).to_be_in_viewport(ratio=0.99)
    assert page.locator(".dock").evaluate("dock => dock.scrollHeight <= dock.clientHeight")
    assert page.evaluate("document.documentElement.scrollHeight") == 650
