"""Each page in Firefox, from the server and from an export on disk."""

import pytest

from harness.record.run import Run
from tests.support.firefox import END, ENTER, find_firefox, firefox


@pytest.fixture(scope="module")
def fox(tmp_path_factory):
    if not find_firefox():
        pytest.skip("There is no firefox-esr on PATH.")
    with firefox(tmp_path_factory.mktemp("profile")) as fox:
        fox.ask("SetWindowRect", width=1366, height=740)
        yield fox


def test_a_tour_of_every_page(fox, site, library):
    turn = Run(library / "logs/sweep/seed1").turns[59]
    fox.ask("Navigate", url=site)
    fox.click("a", "seed1")
    fox.double_click(fox.find("input.position"))
    fox.type(f"60{ENTER}")
    picture = fox.find('main[data-turn="60"] .picture img')
    assert fox.evaluate("arguments[0].naturalWidth && arguments[0].src", picture).endswith(
        f"{turn.frame}.png"
    )
    assert fox.evaluate("document.documentElement.scrollHeight <= innerHeight")
    statement = fox.find(".statement")
    assert fox.evaluate("arguments[0].parentNode.textContent", statement) == turn.notes
    fox.evaluate("arguments[0].scrollIntoView({block: 'nearest'})", statement)
    fox.double_click(statement)
    assert fox.evaluate("getSelection().toString()")
    fox.click("button", "What was sent")
    fox.find("dialog .badge", "matches the recorded hash")
    fox.click("button", "Close")
    fox.click("button", "Search")
    fox.type("goal")
    fox.click(".results a", "notes")
    fox.find(".notes mark", "Goal")

    fox.click("nav a")
    fox.click('[aria-label="Choose seed1"]')
    fox.click('[aria-label="Choose seed2"]')
    fox.click("button", "Side by side")
    fox.find('main[data-step="1"]')
    fox.type(END)
    fox.find('main[data-step="110"] .knowledge .prose')

    fox.click("nav a")
    fox.click('[id="compare/sweep"]')
    fox.find("h2", "Turns to each milestone")
    assert fox.evaluate("arguments[0].decode().then(() => arguments[0].naturalWidth)", fox.find(".plots img"))
    assert not fox.evaluate("document.getElementById('notice').textContent")
