"""Following a run while the real loop plays it."""

import threading
from contextlib import contextmanager

from playwright.sync_api import expect

import harness
from harness.api import act
from harness.models.interface import Reply, Screenshot
from tests.support.browser import press_button, viewer, wait_for_turn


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
            expect(page.locator("tbody .badge")).to_have_text("playing")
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
        expect(page.locator(".top .badge")).to_have_text("turn limit")
        expect(page.get_by_role("button", name="Live")).to_be_hidden()
