import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.analysis.notes.diff import diff_memories
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.stats import notes_figures
from harness.games.terms import NO_TERMS
from harness.record.events import Notes
from tests.support.command import harness
from tests.support.scripted_runs import write_run

names = st.sampled_from(["Rudy", "Will", "Yew Wood", "Elm Wood", "RED FOX", "RED HARE", "小绿", "小红"])
numbers = st.sampled_from(["2", "-2", "22", "-2,2", "2,-2", "3/20"])
fillers = st.sampled_from(["is", "with", "rudy", "old stone bridge", "got", "go to", "not", ",", "."])
words = st.one_of(names, numbers, fillers)
leads = st.sampled_from(["", "- ", "Goal: ", "Done:\n- ", "Ugo: "])


@st.composite
def notebooks(draw):
    """Each page is the last with one line added, removed, moved, lengthened or altered."""
    lines, pages = [], []
    for edit in draw(st.lists(st.sampled_from("aarmllxx"), min_size=2, max_size=10)):
        lead, line = lines.pop(draw(st.integers(0, len(lines) - 1))) if lines and edit != "a" else ("", [])
        if edit in "am":
            lead, line = draw(leads), line or draw(st.lists(words, min_size=2, max_size=6))
        elif edit in "lx":
            at = draw(st.integers(0, len(line)))
            line = [*line[:at], draw(words), *line[at + (edit == "x") :]]
        if edit != "r":
            lines.insert(draw(st.integers(0, len(lines))), (lead, line))
        pages.append("\n".join(lead + " ".join(line) for lead, line in lines))
    return pages


def history_of(*pages):
    return NotesHistory(Notes(turn=turn, text=page, by="player") for turn, page in enumerate(pages, 1))


def turns(*pages):
    return {origin.text: origin.turn for origin in history_of(*pages).blame()}


@settings(max_examples=200)
@given(notebooks())
def test_the_blamed_turn_had_a_page_that_held_the_names_and_numbers(pages):
    for version in range(1, len(pages) + 1):
        for origin in history_of(*pages[:version]).blame():
            then = pages[origin.turn - 1]
            held = re.findall(r"[-\d,/]*\d|\w+", then.lower())
            assert {each.lower() for each in re.findall(r"[-\d,/]*\d|[A-Z小]\w*", origin.text)} <= set(held)


@given(notebooks())
def test_what_the_diff_leaves_unchanged_is_not_new_to_blame(pages):
    history = history_of(*pages)
    diff = diff_memories(history.memory.after(len(pages) - 1), history.memory.now, NO_TERMS)
    news = {"".join(piece.text for piece in row.new) for row in diff.rows if row.change != "same"}
    assert {each.says for each in history.blame() if each.turn == len(pages)} <= news


def test_other_numbers_or_names_make_another_fact():
    first, grown, other = "-2,2 is Yew Wood", "-2,2 is Yew Wood, with Rudy", "-3,1 is Yew Wood"
    assert turns(f"{first}.", f"{grown}.", f"{grown}.\n{other}.") == {grown: 2, other: 3}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "Goal: Find the hermit, Rudy in Yew Wood",
            "Goal: Ring all three bells, then go back to Rudy in Yew Wood",
        ),
        ("Ugo owes Ivo a coat", "Ivo owes Ugo a coat"),
        ("Ugo: RED FOX", "Ivo: RED FOX"),
        ("The key is under the red mat", "The key is under the blue mat"),
        ("The east gate is open", "The east gate is not open"),
    ],
)
def test_statements_that_only_look_alike_are_two(old, new):
    assert set(turns(old, new).values()) == {2}


def test_a_new_room_does_not_take_the_turn_of_another_rooms_exits():
    old, new = "- 0,0 is Ash Mill. Exits: north.", "- 0,1 is Elm Bay. Exits: north."
    assert [origin.turn for origin in history_of(old, f"{new}\n{old}").blame()] == [2, 2, 1, 1]


@pytest.mark.parametrize("before", ["Goal: Take the yeast to Juno.", "To do:\n- Take the yeast to Juno."])
def test_a_line_that_moves_under_done_keeps_its_turn(before):
    after = "Goal: Ring a bell.\nDone:\n- Take the yeast to Juno."
    assert turns(before, after) == {"Ring a bell": 2, "Take the yeast to Juno": 1}


def test_blame_says_when_it_is_unsure(tmp_path):
    pages = {1: "Ledges are one-way. B cancels.", 2: "Ledges are strictly one-way. B cancels."}
    lines = harness("notes", "blame", write_run(tmp_path / "run", 2, pages).path).stdout.splitlines()
    assert ["[unsure: these words are from turn 2]" in line for line in lines[2:]] == [True, False]


@pytest.mark.parametrize(
    ("page", "sections"),
    [
        ("Goal: rest.\nCedar: S way", ["Goal"]),
        ("Map:\nCedar: a pond\n- Birch: a mill\n\nGossip: the baker lies", ["Map", "Gossip"]),
        ("WOOD: N is shut.\nRumours: ask at Cedar.\nCedar: a pond", ["WOOD", "Rumours"]),
    ],
)
def test_a_line_of_a_map_is_not_a_section(page, sections):
    assert [section.name for section in notes_figures(history_of(page), None).sections] == sections
