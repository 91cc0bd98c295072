"""Ordinary jobs in a browser, on the screens that people have."""

import os
import re
import shlex
import shutil
from pathlib import Path
from unittest import mock

import pytest
from playwright.sync_api import expect

import harness
from harness.analysis.notes.audit import Audit
from harness.analysis.plots.canvas import COLOURS
from tests.memory.test_hooks import diary
from tests.support import command, playing
from tests.support.browser import press_button, viewer, wait_for_turn
from tests.support.server import Server


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    home = tmp_path_factory.mktemp("study")
    with mock.patch.dict(os.environ, HARNESS_HOME=str(home / "user-index")):
        options = {"rom": "clerk", "seeds": 2, "turns": 50, "vary": {"memory_bytes": [250, 500]}}
        runs = harness.sweep("scribe", rule=["new", "append"], out=home / "study", **options)
    return home / "study", runs


@pytest.fixture(scope="module")
def address(study):
    with viewer(study[0]) as address:
        yield address


def open_run(page, address, run, turn):
    page.goto(f"{address}#/runs")
    page.goto(
        address + page.get_by_role("link", name=run.name, exact=True).get_attribute("href") + f"/{turn}"
    )
    wait_for_turn(page, turn)


def test_only_a_real_break_is_shown_as_one(page):
    command.harness("turn", "runs/agent")
    for _ in range(3):
        command.harness("turn", "runs/agent", "--press", "a")
    harness.resume(harness.play("random", turns=1, out="runs/resumed"), turns=2)
    with viewer("runs") as address:
        for name, turn, breaks in ("agent", 2, 0), ("resumed", 1, 1):
            page.goto(f"{address}#/run/{name}/{turn}")
            wait_for_turn(page, turn)
            expect(page.get_by_text("after a break")).to_have_count(breaks)


@pytest.mark.parametrize("damage", [lambda path: path.write_text("{"), Path.unlink])
def test_a_comparison_names_a_run_whose_header_is_damaged(page, study, damage):
    shutil.copytree(study[0], "study")
    damage(Path("study", study[1][0].name, "run.json"))
    with viewer("study") as address:
        page.goto(f"{address}#/compare/study")
        expect(page.get_by_role("status")).to_contain_text("7 runs · 1 left out")
        left_out = page.locator(".callout.red", has_text=f"{study[1][0].name} is left out")
        expect(left_out).to_contain_text("Restore it from a copy")


def test_compare_takes_the_runs_that_the_filter_shows(page, address):
    page.goto(f"{address}#/runs")
    page.get_by_label("Filter").fill("append")
    expect(page.locator("section > header")).to_contain_text("4 of 8 runs")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator(".top")).to_contain_text("4 runs · matching “append”")
    expect(page.locator("main a")).to_have_text([re.compile("append")] * 4)


def test_the_listing_and_the_pair_fit_a_laptop(page, address, study):
    page.set_viewport_size({"width": 1280, "height": 680})
    page.goto(f"{address}#/runs")
    expect(page.locator("tbody tr").first.locator("td").last).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 1366, "height": 680})
    for run in study[1][:2]:
        page.get_by_label(f"Choose {run.name}").check()
    press_button(page, "Side by side")
    for part in (".side img >> nth=0", ".notes-diff", ".dock"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.locator(".notes-diff").bounding_box()["height"] >= 220
    assert page.locator(".side img").first.bounding_box()["width"] >= 160


@pytest.mark.parametrize("size", [(390, 700), (1366, 768)])
def test_a_link_from_a_wrong_answer_shows_its_target(page, address, study, size):
    run = study[1][0]
    misses = Audit(run, run.events).answers.misses
    miss = next(
        each
        for each in misses
        if each.steps and each.steps[-1].what == "lost" and each.trial.kind == "recall"
    )
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    for name, target in (
        ("Screen that told it", ".picture img"),
        ("that lost it", f'[data-asked="{miss.trial.turn}"]'),
    ):
        open_run(page, address, run, miss.trial.turn)
        press_button(page, "Wrong")
        link = page.get_by_role("link", name=name).last
        turn = link.get_attribute("data-to")
        link.click()
        wait_for_turn(page, turn)
        expect(page.locator(target).first).to_be_in_viewport(ratio=0.9)


def test_a_list_is_one_stop_and_the_arrows_move_in_it(page, address, study):
    open_run(page, address, study[1][0], 30)
    press_button(page, "Wrong")
    entries = page.locator(".misses .entry")
    expect(entries.nth(3)).to_be_attached()
    entries.first.click()
    page.keyboard.press("ArrowDown")
    expect(entries.nth(1)).to_be_focused()
    page.keyboard.press("Enter")
    expect(entries.nth(1)).to_have_attribute("aria-current", "true")
    page.keyboard.press("Tab")
    expect(page.locator(".story")).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("a")
    expect(page.locator(".results .entry").nth(2)).to_be_attached()
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator(".results .entry").nth(1)).to_be_focused()


def test_back_leads_to_the_place_that_one_left(page, address, study):
    page.goto(f"{address}#/compare/study")
    link = page.locator("main a").last
    link.scroll_into_view_if_needed()
    link.click()
    wait_for_turn(page, 1)
    page.evaluate("location.hash = location.hash.replace(/(\\/1)?$/, '/9')")
    wait_for_turn(page, 9)
    press_button(page, "What was sent")
    page.go_back()
    wait_for_turn(page, 1)
    expect(page.locator("dialog")).to_have_count(0)
    page.go_back()
    expect(link).to_be_in_viewport()
    assert page.evaluate("scrollY") > 500


def test_a_forks_wrong_answers_agree_with_its_header(page, study):
    fork = harness.fork(f"{study[1][0].path}@35", out="fork")
    own = fork.totals.trials - fork.totals.trials_right
    with viewer("fork") as address:
        page.goto(address)
        press_button(page, "Wrong")
        expect(page.locator(".misses h3")).to_contain_text("Inherited from")
        expect(page.locator(".misses .label.red")).to_have_count(own)
        assert own and page.locator(".misses h3 ~ .entry .label.grey").count()


def test_a_hue_means_one_rule_in_every_plot(study):
    harness.compare(study[0], plots="plots")
    for plot in ("memory_bytes", "stored_bytes", "notes"):
        drawing = Path(f"plots/{plot}.svg").read_text(encoding="utf-8")
        key = re.findall(
            r"stroke: (#\w+)(?:(?!stroke: #).)*?>(append|new)(?:, [^<]*500)?</text>", drawing, re.DOTALL
        )
        assert {name: colour for colour, name in key} == {"append": COLOURS[0], "new": COLOURS[1]}, plot


def test_a_turn_has_what_a_notebook_showed_beside_its_screenshot(page):
    diary(turns=5, out="diary")
    with viewer("diary") as address:
        page.goto(f"{address}#/run/diary/4")
        expect(page.locator(".passage", has_text="Shown by the notebook")).to_contain_text(
            re.compile(r"3a \.$")
        )
        expect(page.locator(".story")).to_contain_text("The notebook saved 31 bytes.")


def test_a_deleted_run_is_said_to_be_so(page):
    harness.play("random", turns=2, out="runs/gone")
    with viewer("runs") as address:
        page.goto(f"{address}#/run/gone/1")
        wait_for_turn(page, 1)
        shutil.rmtree("runs/gone")
        expect(page.locator("#notice")).to_have_text("gone has been deleted or moved.")


def test_the_run_that_an_empty_viewer_suggests_shows_in_it(page):
    Path("empty folder").mkdir()
    with viewer("empty folder") as address:
        page.goto(address)
        command.harness(*shlex.split(page.locator("main code").inner_text().replace("200", "2"))[1:])
        expect(page.get_by_role("link", name="first")).to_be_visible()


def test_a_won_run_has_no_limit_and_an_outside_players_cost_is_unknown(page):
    harness.play("scribe", rom="clerk", out="runs/won")
    command.harness("turn", "runs/new")
    won, new = command.harness("runs", "runs").stdout.splitlines()[1:]
    assert " 122 " in won and "unknown" in new and "$" not in new
    with viewer("runs") as address:
        page.goto(address)
        expect(page.locator('[id="row/won"]')).not_to_contain_text("2,000")
        expect(page.locator('[id="row/new"]')).not_to_contain_text("$")


def test_the_copied_fork_command_and_the_download_are_true_of_a_hosted_run(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    with Server(keep=True) as server:
        playing.play(server, turns=6, out="a run")
        with viewer("a run") as address:
            page.goto(address)
            page.get_by_label("Turn", exact=True).first.wait_for()
            for _ in range(3):
                page.keyboard.press("ArrowRight")
            wait_for_turn(page, 4)
            press_button(page, "Copy fork command")
            copied = page.evaluate("navigator.clipboard.readText()")
            press_button(page, "What was sent")
            with page.expect_download() as download:
                page.get_by_role("link", name="Download the exact bytes").click()
            assert download.value.path().read_bytes() == server.bodies[3]
        command.harness(*shlex.split(copied)[1:], env=server.env)
    assert server.bodies[6:] == server.bodies[4:6]
