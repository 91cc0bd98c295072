"""Following a run while the real loop plays it."""

import shutil
import signal
import threading
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

import harness
from harness.api import act
from harness.common.terminal import dollars
from harness.export.site import Site
from harness.models.interface import Reply, Screenshot
from harness.record.run import Run
from harness.viewer.library import Library
from tests.support import command
from tests.support.browser import press_button, viewer, wait_for_turn
from tests.support.scripted_runs import write_run
from tests.support.server import Server, play


@contextmanager
def held_run(turns):
    """Gives a function that lets the player take so many more turns."""
    allowed, played = threading.Semaphore(0), []

    def player(request):
        if not any(isinstance(part, Screenshot) for part in request.messages[-1].parts):
            return Reply(text="Go on.")
        allowed.acquire()
        played.append(len(played) + 1)
        return act(
            "a", notes=f"The cave is dark.\nI have made {played[-1]} moves.", text=f"Move {played[-1]}."
        )

    options = {"rom": "courier", "turns": turns, "out": "logs/live"}
    thread = threading.Thread(target=harness.play, args=[player], kwargs=options)
    thread.start()
    try:
        yield allowed.release
    finally:
        allowed.release(turns)
        thread.join()


def test_the_page_follows_a_run_until_the_user_steps_back(page):
    with viewer() as address:
        page.goto(address)
        expect(page.locator("main")).to_contain_text("There are no runs yet")
        with held_run(60) as allow:
            expect(page.locator("tbody .badge:not(.violet)")).to_have_text("playing")
            page.get_by_role("link", name="live").click()
            expect(page.locator(".picture")).to_have_text("No turn has been played yet.")
            for more, turn in (3, 3), (1, 4), (48, 52):
                allow(more)
                wait_for_turn(page, turn)
                expect(page.locator(".story")).to_contain_text(f"Move {turn}.")
                expect(page.locator(".notes ins")).to_have_text(str(turn))

            page.keyboard.press("ArrowLeft")
            allow(3)
            expect(page.locator(".counter")).to_contain_text("of 55")
            wait_for_turn(page, 51)
            press_button(page, "Live")
            wait_for_turn(page, 55)
        wait_for_turn(page, 60)
        expect(page.locator(".top .badge:not(.violet)")).to_have_text("turn limit")
        expect(page.get_by_role("button", name="Live")).to_be_hidden()


@contextmanager
def slow_host():
    """A paid model that gives only as many replies as it is allowed."""
    allowed = threading.Semaphore(0)
    with Server(lambda prompt: allowed.acquire() and play(prompt)) as server:
        try:
            yield server, allowed.release
        finally:
            allowed.release(100)


def test_a_slow_paid_run_is_followed_through_a_stop_a_reload_and_a_kill(page, library):
    shutil.copytree(library / "logs/a parent", "logs/other")
    status, cost = page.locator(".top .badge:not(.violet)"), page.locator('[data-lane="Cost"] .reading')

    def assert_follows(turn):
        wait_for_turn(page, turn)
        spent = Run("logs/paid").totals.own.cost_usd
        expect(page.locator(".top")).to_contain_text(f"cost {dollars(spent)}")
        expect(cost).to_have_text(f"{dollars(spent)} so far")
        return spent

    with slow_host() as (server, allow), viewer() as address:
        options = [*server.options("kimi-k3"), "--rom", "courier", "--turns", 19, "--out", "logs/paid"]
        with command.started(*options, env=server.env) as process:
            page.goto(address)
            page.get_by_role("link", name="paid").click()
            allow(2)
            early = assert_follows(2)
            allow(5)
            assert dollars(assert_follows(7)) != dollars(early)
            while server.requests < 8:
                page.wait_for_timeout(20)
            process.send_signal(signal.SIGINT)
            allow(1)
            process.wait(60)
        expect(status).to_have_text("interrupted")
        expect(page.locator(".story")).to_contain_text("Stopped: interrupted")
        stopped = Run("logs/paid").totals.turns

        with command.started("resume", "paid", "--base-url", server.base_url("kimi-k3"), env=server.env):
            expect(status).to_have_text("playing")
            expect(page.locator(".story")).not_to_contain_text("Stopped")
            allow(2)
            assert_follows(stopped + 2)
            page.wait_for_url(f"**/{stopped + 2}")
            page.goto("about:blank")
            allow(2)
            page.go_back()
            assert_follows(stopped + 4)
            page.wait_for_url(f"**/{stopped + 4}")  # The address trails the turn, and a reload may cross it.
            page.reload()
            allow(1)
            assert_follows(stopped + 5)
            page.goto(f"{address}#/compare/runs")
            row = page.locator("tr", has=page.get_by_role("link", name="paid"))
            expect(row).to_contain_text("playing", timeout=60_000)
        press_button(page, "compare again")
        expect(row).to_contain_text("killed")
        page.goto(f"{address}#/run/paid/1")
        charged = dollars(Run("logs/paid").totals.own.cost_usd)
        expect(page.locator(".top")).to_contain_text(f"cost {charged}")


def test_an_update_of_the_list_loses_no_click_focus_or_scroll(page):
    page.set_viewport_size({"width": 700, "height": 400})
    with held_run(9) as allow, viewer() as address:
        page.goto(address)
        box = page.get_by_label("Choose live")
        box.focus()
        node = box.element_handle()
        allow(2)
        expect(page.locator("tbody")).to_contain_text("2 / 9")
        expect(box).to_be_focused()
        page.set_viewport_size({"width": 730, "height": 400})
        box.hover()
        page.mouse.down()
        allow(1)
        with page.expect_response(lambda response: b'"turns":3,' in response.body()):
            pass
        page.mouse.up()
        expect(box).to_be_checked()
        card = page.locator(".card")
        scrolled = card.evaluate("card => (card.scrollLeft = 40, card.scrollLeft)")
        allow(1)
        expect(page.locator("tbody")).to_contain_text("4 / 9")
        assert node.evaluate("box => box.isConnected && box.checked")
        assert card.evaluate("card => card.scrollLeft") == scrolled > 0


def test_an_export_ends_all_its_pages_at_one_turn(page, library):
    shutil.copytree(library / "logs/a parent", "logs/other")
    Path("site").mkdir()
    with held_run(9) as allow, viewer() as address:
        page.goto(address)
        page.get_by_role("link", name="live").click()
        allow(3)
        wait_for_turn(page, 3)

        def play_on(task, total):
            if task == "Writing runs":
                allow(6)
                expect(page.locator(".top .badge:not(.violet)")).to_have_text("turn limit")
            return lambda: None

        Site(Path("site"), play_on).write(Library([Path("logs")]))
    page.goto(Path("site/index.html").resolve().as_uri() + "#/compare/runs")
    cells = page.locator("tr", has=page.get_by_role("link", name="live")).locator("td")
    expect(cells.nth(3)).to_have_text("3")
    expect(cells.last).to_contain_text("playing")
    page.get_by_role("link", name="live").click()
    expect(page.locator(".counter")).to_contain_text("of 3")


def test_number_and_content_agree_while_the_server_is_away(page):
    write_run(Path("run"), 1010, thoughts={turn: f"Step {turn}." for turn in range(1, 1011)})
    field = page.get_by_role("spinbutton")
    with viewer("run") as address:
        page.goto(f"{address}#/run/run/1,007")
        wait_for_turn(page, 1007)
    field.fill("500")
    page.keyboard.press("Enter")
    expect(page.locator("#outage")).to_be_visible()
    expect(field).to_have_value("1007")
    expect(page.locator(".story")).to_contain_text("Step 1007.")
    press_button(page, "Search")
    page.keyboard.type("step 77.")
    with viewer("run", port=urlsplit(address).port):
        expect(field).to_have_value("500")
        expect(page.locator(".story")).to_contain_text("Step 500.")
        expect(page.locator(".search [role=status]")).to_have_text("1 match")
        expect(page.locator("#outage")).to_be_hidden()
        field.fill("1,002")
        page.keyboard.press("Enter")
        wait_for_turn(page, 1002)
