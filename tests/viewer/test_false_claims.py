from playwright.sync_api import expect

from tests.support.browser import press_button, viewer, wait_for_turn
from tests.support.long_player import believing_player
from tests.support.long_runs import play_long, turns_of


def test_a_needless_detour_leads_to_the_words_behind_it(page):
    run = play_long("logs/believer", 1, 90, 4000, believing_player)
    detour = turns_of(run, "needless_detours")[0]
    with viewer("logs") as address:
        page.goto(f"{address}#/run/believer/1")
        press_button(page, "Findings")
        entry = page.locator(".entry", has_text="misled").first
        expect(entry).to_contain_text("in the notes, turn 50: Bath Hive shut")
        entry.click()
        wait_for_turn(page, detour)
        expect(page.locator(".statement", has_text="Bath Hive shut")).to_be_visible()
