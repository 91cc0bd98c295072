"""One run in Chromium, from the server and from a static export."""

import re
import shlex
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from harness import api
from harness.analysis.notes.history import NotesHistory
from harness.common.terminal import dollars
from harness.record.events import Cut, Played
from harness.record.run import Run
from tests.support import command, playing
from tests.support.browser import press_button, viewer, wait_for_turn
from tests.support.hostile import MARKUP
from tests.support.scripted_runs import walking, write_run
from tests.support.server import Server


@pytest.fixture
def courier(library):
    return Run(library / "logs/sweep/seed1")


def assert_shows(page, turn):
    wait_for_turn(page, turn.turn)
    assert page.locator(".picture img").get_attribute("src").endswith(f"{turn.frame}.png")
    assert [key.get_attribute("aria-label") for key in page.locator(".buttons kbd").all()] == [*turn.buttons]
    assert turn.text in page.locator(".story").text_content()
    assert page.locator(".notes").text_content() == (turn.notes or "The page is blank.")


def test_scrubbing_by_key_slider_field_and_timeline(page, site, courier):
    page.goto(f"{site}#/run/seed1/49")
    assert_shows(page, courier.turns[48])
    for key, turn in [
        ("ArrowRight", 50),
        ("ArrowRight", 51),
        ("Shift+ArrowLeft", 41),
        ("End", 110),
        ("Home", 1),
    ]:
        page.keyboard.press(key)
        assert_shows(page, courier.turns[turn - 1])
    page.get_by_label("Scrubber").fill("77")
    assert_shows(page, courier.turns[76])
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile("/seed1/78$"))
    page.reload()
    assert_shows(page, courier.turns[77])
    page.get_by_role("spinbutton").fill("9999")
    page.keyboard.press("Enter")
    assert_shows(page, courier.turns[-1])
    track = page.locator('[data-lane="Handoffs"] .track')
    track.click(position={"x": track.bounding_box()["width"] * 39 / 109 + 3, "y": 8})
    wait_for_turn(page, 40)
    assert courier.turns[39].handoff in page.locator(".story").text_content()


def test_playing_stops_at_the_end_and_the_screen_is_crisp(page, site):
    page.goto(f"{site}#/run/seed1/106")
    wait_for_turn(page, 106)
    page.keyboard.press(" ")
    wait_for_turn(page, 110)
    expect(page.locator(".picture img")).to_have_css("image-rendering", "pixelated")
    assert page.locator(".picture img").bounding_box()["width"] in (320, 480)


def test_a_statement_leads_to_its_first_turn_and_back(page, site, courier):
    history = NotesHistory(courier.events)
    origins = [origin for origin in history.blame() if origin.part == "notes"]
    page.goto(f"{site}#/run/seed1/110")
    statements = page.locator(".notes .statement")
    expect(statements).to_have_count(len(origins))
    for statement, origin in zip(statements.all(), origins, strict=True):
        assert origin.text in statement.text_content()
        assert statement.get_attribute("data-turn") == str(origin.turn)
    oldest = min(origins, key=lambda origin: origin.turn)
    statements.nth(origins.index(oldest)).click()
    assert_shows(page, courier.turns[oldest.turn - 1])
    page.go_back()
    wait_for_turn(page, 110)


def test_markup_in_notes_thoughts_and_handoffs_stays_text(page, site, library):
    run = Run(library / "logs/hostile")

    def assert_inert():
        assert page.evaluate("window.pwned") is None
        assert not page.query_selector('#page :is(script, [onerror], [onload], [href^="javascript"])')

    page.goto(f"{site}#/run/hostile/20")
    expect(page.locator(".notes ins")).to_have_text(re.compile(r"^\d+$"))  # Offsets survive the emoji.
    assert_shows(page, run.turns[19])
    assert page.locator(".callout .prose").text_content() == MARKUP
    assert_inert()
    page.keyboard.press("s")
    expect(page.locator("dialog")).to_contain_text("</script><script>")
    assert_inert()
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    page.keyboard.type("<img src")
    expect(page.locator(".results mark").first).to_have_text("<img src")
    assert_inert()
    page.goto(f"{site}#/pair/hostile/seed1/turn/20")
    expect(page.locator(".knowledge")).to_contain_text("<svg onload=window.pwned=1>")
    assert_inert()


def test_search_finds_a_line_of_the_notes_once_and_a_thought_each_time(page, site, courier):
    page.goto(f"{site}#/run/hostile/1")
    press_button(page, "Search")
    page.keyboard.type("宝可梦")
    expect(page.locator(".search [role=status]")).to_have_text("23 matches")
    labels = page.locator(".results .label").all_text_contents()
    assert (labels.count("thought"), labels.count("notes"), labels.count("handoff")) == (21, 1, 1)
    page.locator(".results a").last.click()
    wait_for_turn(page, 21)


def test_what_was_sent_grows_within_a_window_and_starts_again(page, site, courier):
    for turn, shown in [(20, courier.turns[:20]), (21, courier.turns[20:21]), (53, courier.turns[40:53])]:
        page.goto(f"{site}#/run/seed1/{turn}")
        wait_for_turn(page, turn)
        press_button(page, "What was sent")
        expect(page.locator("dialog .badge")).to_have_text("matches the recorded hash")
        frames = [image.get_attribute("data-frame") for image in page.locator("dialog img").all()]
        assert frames == [each.frame for each in shown]
        press_button(page, "Close")


def test_a_sculpted_run_shows_both_costs_and_each_decision_before_and_after(page, site, library):
    run = Run(library / "logs/sculpted")
    page.goto(f"{site}#/run/sculpted/4")
    expect(page.locator(".top")).to_contain_text(
        re.compile(r"assisted.*player \$0\.\d+ \+ sculptor \$0\.\d+")
    )
    expect(page.locator('.statement[data-by="sculptor"]')).to_have_text("The door is east")
    press_button(page, "Before and after")
    before, after = page.locator(".contexts > div").nth(0), page.locator(".contexts > div").nth(1)
    expect(after).to_contain_text("Try the east.")
    expect(before.locator("img")).to_have_count(4)
    expect(page.locator("dialog .diff ins")).to_have_text("The door is east")
    press_button(page, "Close")
    page.goto(f"{site}#/run/sculpted/8")
    assert_shows(page, run.turns[7])
    expect(page.locator(".story")).to_contain_text("forgot this at turn 9")
    page.keyboard.press("ArrowRight")
    wait_for_turn(page, 9)
    press_button(page, "Before and after")
    expect(before.locator("img")).to_have_count(5)
    expect(after.locator("img")).to_have_count(2)


def test_the_copied_fork_command_works(page, served, library, tmp_path):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{served}#/run/a-parent/7")
    wait_for_turn(page, 7)
    page.keyboard.press("f")
    expect(page.locator("#notice")).to_contain_text("Copied")
    program, *arguments = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    command.harness(*arguments, "--out", tmp_path / "fork", cwd=library)
    assert (program, Run(tmp_path / "fork").header.lineage[0].turn) == ("harness", 7)


def test_an_imported_run_says_what_it_lacks(page, tmp_path):
    (tmp_path / "run.log").write_text("07-13 09:48:46 [press]  start a\n", encoding="utf-8")
    command.harness("import", "run.log", "--out", "old")
    with viewer("old") as address:
        page.goto(address)
        expect(page.locator(".picture")).to_have_text("This turn has no screenshot.")
        expect(page.get_by_role("button", name="Copy fork command")).to_be_disabled()
        press_button(page, "What was sent")
        expect(page.locator("dialog")).to_contain_text("imported")


def test_a_stall_arrives_on_the_timeline_and_among_the_findings(page, tmp_path):
    write_run(tmp_path / "stuck", 120, play=walking(lambda turn: 48 * min(turn, 30)))
    [finding] = command.report("notes", "audit", "stuck")
    with viewer("stuck") as address:
        page.goto(address)
        expect(page.locator('[data-lane="Stalls"] .reading')).to_have_text("0 so far")
        press_button(page, "Findings")
        page.get_by_text(finding["text"]).click()
        wait_for_turn(page, finding["turn"])


@pytest.mark.parametrize("route", ["runs", "run/sculpted/4", "pair/seed1/seed2/turn/90"])
def test_a_narrow_dark_window_needs_no_sideways_scrolling(page, served, route):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{served}#/{route}")
    page.wait_for_selector("main")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 18, 22)")
    page.keyboard.press("t")
    expect(page.locator("body")).to_have_css("background-color", "rgb(243, 244, 246)")


def test_refused_writes_and_a_change_of_the_serving_model_are_shown(page):
    servers = ["m-1", "m-2"]

    def player(request):
        return replace(api.act("a", notes="x" * 9000), served_by=servers.pop(0))

    api.play(player, turns=2, out="run")
    with viewer("run") as address:
        page.goto(f"{address}#/run/run/2")
        expect(page.locator(".top .badge.amber")).to_have_text(
            ["2 notes writes refused", "serving model changed"]
        )
        expect(page.locator(".story")).to_contain_text("now served by m-2, and no longer by m-1")
        expect(page.locator(".story")).to_contain_text("1000 bytes over the limit")


def test_an_external_run_with_a_cut_and_a_held_chord(page):
    path = write_run(Path("run"), 6, play=lambda turn: (None, ["right+a:30", "b"])).path
    run = Run(path)
    setup = replace(run.header.setup, model=replace(run.header.setup.model, provider="python", external=True))
    events = run.events[:]
    events.insert(
        1 + [at for at, each in enumerate(events) if isinstance(each, Played)][3], Cut(turn=4, kept=2)
    )
    (path / "run.json").write_bytes(msgspec.json.encode(replace(run.header, setup=setup)))
    (path / "events.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(events))
    rows = command.exported_turns("run")
    assert [(row["external"], row["kept_by_cut"]) for row in rows[2:4]] == [(True, None), (True, 2)]
    command.harness("export", "run", "--format", "html", "--out", "site")
    page.goto(Path("site/index.html").resolve().as_uri())
    expect(page.locator(".top .badge")).to_have_text(["turn limit", "external"])
    expect(page.locator(".buttons kbd")).to_have_text(["→+A:30", "B"])
    page.keyboard.press("h")
    expect(page.locator(".story")).to_contain_text("keeps its last 2 turns")
    expect(page.locator('[data-lane="Cuts"] .reading')).to_have_text("1 so far")


def test_each_figure_says_what_it_is(page, library):
    with Server() as server:
        playing.play(server, out="logs/parent", turns=6)
        arguments = [
            "logs/parent@4",
            "--turns",
            7,
            "--base-url",
            server.base_url("kimi-k3"),
            "--out",
            "logs/fork",
        ]
        command.harness("fork", *arguments, env=server.env)
    totals, seed1 = Run("logs/fork").totals, Run(library / "logs/sweep/seed1")
    own, inherited = dollars(totals.own.cost_usd), dollars(totals.inherited.cost_usd)
    with viewer("logs", seed1.path) as address:
        page.goto(f"{address}#/run/fork/7")
        expect(page.locator(".top")).to_contain_text(f"cost {own} own, {inherited} inherited")
        expect(page.locator('[data-lane="Own cost"] .reading')).to_have_text(f"{own} so far")
        page.goto(f"{address}#/run/seed1/110")
        possible = len(seed1.header.milestones["milestone"])
        assert seed1.totals.milestones < possible
        expect(page.locator('[data-lane="Milestones"] .reading')).to_have_text(
            f"{seed1.totals.milestones} of {possible}"
        )
        amounts = [0.004, 0.015, 0.125, 0.375, 1234.565]
        assert page.evaluate("all => all.map(each => dollars(each))", amounts) == [*map(dollars, amounts)]
        shares = [right / 120 for right in range(121)]
        assert page.evaluate("all => all.map(percent)", shares) == [f"{share:.0%}" for share in shares]
