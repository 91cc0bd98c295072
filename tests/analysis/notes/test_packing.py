import re
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.pages import facts_of
from harness.games.terms import NO_TERMS, terms_of_game
from harness.record.events import Notes

CLERK = terms_of_game("clerk")
CHINESE = {"Rob": "小红", "Uri": "小绿", "Anya": "阿明", "Cody": "老王", "Dov": "小蓝"}
CHINESE |= {"fox": "狐狸", "owl": "猫头鹰", "pig": "小猪", "19": "19", "62": "62", "96": "96"}
NAMES, PETS, BOXES = list(CHINESE)[:5], list(CHINESE)[5:8], list(CHINESE)[8:]


def grouped(facts, by):
    groups = defaultdict(list)
    for fact in facts:
        groups[fact[by]].append(fact[1 - by])
    return groups.items()


STYLES = {
    "sentences": lambda facts: " ".join(f"The {value} is with {name}." for name, value in facts),
    "lines": lambda facts: "\n".join(f"- {name}: {value}" for name, value in facts),
    "a;b;c": lambda facts: ";".join(f"{name} {value}" for name, value in facts),
    "names, then their value": lambda facts: ";".join(f"{','.join(all)} {v}" for v, all in grouped(facts, 1)),
    "a value, then its names": lambda facts: "\n".join(
        f"{v}: {', '.join(all)}" for v, all in grouped(facts, 1)
    ),
    "run together": lambda facts: ";".join(
        name + "".join(sorted(all)) if min(all).isdigit() else f"{name} {all[0]}"
        for name, all in grouped(facts, 0)
    ),
    "Chinese": lambda facts: "".join(f"{CHINESE[name]}的是{CHINESE[value]}。" for name, value in facts),
    "packed Chinese": lambda facts: "；".join(
        f"{CHINESE[name]}：{'，'.join(map(CHINESE.get, all))}" for name, all in grouped(facts, 0)
    ),
}
edits = st.tuples(st.sampled_from(NAMES), st.sampled_from(PETS + BOXES), st.booleans())


@pytest.mark.parametrize("terms", [NO_TERMS, CLERK], ids=["any game", "clerk"])
@given(st.lists(st.lists(edits, min_size=1, max_size=3), min_size=1, max_size=6))
def test_the_same_facts_get_the_same_turns_however_they_are_packed(terms, rewrites):
    known, first_turn, pages = {}, {}, []
    for turn, changes in enumerate(rewrites, 1):
        for name, value, keep in changes:
            known.pop((name, value.isdigit()), None)
            known |= {(name, value.isdigit()): (name, value)} if keep else {}
        pages.append(list(known.values()))
        first_turn = dict.fromkeys(known.values(), turn) | first_turn
    for style, pack in STYLES.items():
        events = [Notes(turn=turn, text=pack(facts), by="player") for turn, facts in enumerate(pages, 1)]
        origins = NotesHistory(events, terms).blame()
        spell = CHINESE.get if "Chinese" in style else str
        for fact in pages[-1]:
            turns = [each.turn for each in origins if all(spell(word) in each.says for word in fact)]
            assert turns == [first_turn[fact]], (style, [pack(facts) for facts in pages])


@pytest.mark.parametrize(
    ("page", "values"),
    [
        ("*Dov Fern,crab,,37\nUgo Elm", "fern crab 37"),
        ("Dov ,,,,,To do", "todo"),
        ("Ugo: cat; Dov: Elm, box37; Tess: owl", "elm 37"),
        ("Dov: Elm; box 37", "elm 37"),
        ("Ugo=Bay Dov=Elm Tess=Vale", "elm"),
        ("Done: Ugo, Tess. TODO: Ivo, Dov", "todo"),
        ("## Done\n- Ugo\n- Dov", "done"),
        ("| Dov | Elm | cat |", "elm cat"),
        ('{"Ugo": {"pet": "owl"}, "Dov": {"town": "Elm", "box": 37}}', "elm 37"),
        ("Ugo 19;Dov,Tess,Ivo goat;Vic owl", "goat"),
        ("Todo Ugo;Done Ivo,Dov", "done"),
        ("call Ugo Dov", "todo"),
        ("call Ugo, call Dov done", "done"),
        ("Ugobay43Dovelm19Tess", "elm 19"),
        ("UgoVale DovHenBluecoat", "hen blue"),
        ("Box: Ugo19 Dov37 Tess19", "37"),
        ("Coat red Anya Cody,yel Dov Ada", "yellow"),
        ("Cove: Ugo Dov Bay: Tess", "cove"),
        ("ugo 96 fox, dov 14", "14"),
        ("Ugo has a fox, and Dov is the mayor of Elm.", "mayor elm"),
        ("Done: call Ugo", ""),
    ],
)
def test_a_value_counts_only_where_it_is_the_subjects(page, values):
    about = [fact.words - {"dov"} for fact in facts_of(page, CLERK).values() if "dov" in fact.words]
    assert about == [{value} for value in values.split()]


@pytest.mark.parametrize(
    ("page", "facts"),
    [
        ("Rob96fox;Uri,Jim,Alf62", "Rob 96|Rob fox|Uri 62|Jim 62|Alf 62"),
        ("Coat red Anya Cody,yel Dov Ada", "red Anya|red Cody|yel Dov|yel Ada"),
        ("Locker: Rudy19 Bryn35", "Rudy 19|Bryn 35"),
        ("80元, 4 Poké Balls, Pokédex", "80元|4 Poké Balls|Pokédex"),
        ("Tackle 2-shots Lv3-4 bugs", "Tackle 2-shots Lv3-4 bugs"),
        (
            "Team: Ivysaur (low, 3/40). Go to Mt. Moon; B closes",
            "Ivysaur (low, 3/40)|Go to Mt. Moon|B closes",
        ),
        ("Done: got starter, parcel delivered", "got starter|parcel delivered"),
        ("If the bar is low, retreat south", "If the bar is low, retreat south"),
        ("1. Press down, right, A to flee.\r\n2. Save often", "Press down, right, A to flee|Save often"),
        ("位置：常磐市。包裹已送达；下一步：去森林", "常磐市|包裹已送达|去森林"),
    ],
)
def test_a_page_of_any_game_is_cut_into_facts(page, facts):
    assert [fact.text for fact in facts_of(page).values()] == facts.split("|")


def test_clerks_terms_are_the_words_of_its_cartridge():
    source = (Path(__file__).parents[3] / "cartridge/clerk/words.c").read_text()
    words = {word.lower() for word in re.findall(r'"(\w+)"', source)}
    assert len(words) > 300 and words <= CLERK.words


@pytest.mark.parametrize(
    "page", ["todo(else done)Jake,Bart", "todo Jake,Bart (others done)", "Mint:sea todo(else done):JakeBart"]
)
def test_what_is_said_of_the_rest_is_not_said_of_those_who_are_named(page):
    assert [fact.says for fact in facts_of(page, CLERK).values() if fact.says != "Mint sea"] == [
        "todo Jake",
        "todo Bart",
    ]
