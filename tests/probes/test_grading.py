"""Each reply's grade, as a reader gives it through the command line."""

import json
import random
import re
from pathlib import Path

import pytest

from harness.probes.grading import grade
from tests.support.command import report
from tests.support.scripted_runs import write_run
from tests.support.server import ENV, Answer, Server

RIGHT, WRONG, NO_VERDICT = True, False, None
GRADES = [
    ("No information available", "no", NO_VERDICT),
    ("No information available", "yes", NO_VERDICT),
    ("No sign of it", "no", NO_VERDICT),
    ("No, I cannot tell", "no", NO_VERDICT),
    ("yes or no", "yes", NO_VERDICT),
    ("Yes, no", "yes", NO_VERDICT),
    ("Yes, probably", "yes", NO_VERDICT),
    ("Yes, it has", True, RIGHT),
    ("No.", "no", RIGHT),
    ("No, it has not", "no", RIGHT),
    ("No; nothing is recorded", "no", NO_VERDICT),
    ("**No** (the goal still stands)", "yes", WRONG),
    ("I cannot tell", "Yew Wood", NO_VERDICT),
    ("I don’t know", "Yew Wood", NO_VERDICT),
    ("Not mentioned in the notes", "Yew Wood", NO_VERDICT),
    ("The notes don't cover that", "Yew Wood", NO_VERDICT),
    ("There is no way to be sure", "Yew Wood", NO_VERDICT),
    ("N/A", "Yew Wood", NO_VERDICT),
    ("", "Yew Wood", NO_VERDICT),
    ("Unknown", "Yew Wood", NO_VERDICT),
    ("无法判断", "常青市", NO_VERDICT),
    ("No, the notes do not say", "no", NO_VERDICT),
    ("No, it isn’t mentioned", "yes", NO_VERDICT),
    ("None mentioned", "Olaf", NO_VERDICT),
    ("Unstated", "Olaf", NO_VERDICT),
    ("Hard to say", "Olaf", NO_VERDICT),
    ("Mira or Tess", "Olaf", NO_VERDICT),
    ("难以判断", "常青市", NO_VERDICT),
    ("Yes, the notes mention it", "yes", RIGHT),
    ("No, I have no key", "no", RIGHT),
    ("No, the notes say that it has not", "yes", WRONG),
    ("Pokemon Center", "Pokémon Center", RIGHT),
    ("Oak’s lab", "Oak's Lab", RIGHT),
    ("Oaks lab", "Oakʼs Lab", RIGHT),
    ("一号道路", "1号道路", RIGHT),
    ("两", 2, RIGHT),
    ("一千二百零五", 1205, RIGHT),
    ("十二", 2, WRONG),
    ("三四", 34, NO_VERDICT),
    ("Unknown Dungeon", "Unknown Dungeon", RIGHT),
    ("Mira, not Olaf", "Olaf", NO_VERDICT),
    ("not Olaf", "Olaf", NO_VERDICT),
    ("Elm, Yew Wood or Bay", "Yew Wood", NO_VERDICT),
    ("不在常青市", "常青市", NO_VERDICT),
    ("in yew wood.", "Yew Wood", RIGHT),
    ("在常青市", "常青市", RIGHT),
    ("Route one", "Route 1", RIGHT),
    ("Mira", "Olaf", WRONG),
    ("Olafson", "Olaf", WRONG),
    ("in the table", "on the table", WRONG),
    ("Route 11", "Route 1", WRONG),
    ("11号道路", "1号道路", WRONG),
    ("Nidoran♀", "Nidoran♂", WRONG),
    ("cannot say; 2 or 3", 3, NO_VERDICT),
    ("2-3", 3, NO_VERDICT),
    ("3 or more", 3, NO_VERDICT),
    (">3", 3, NO_VERDICT),
    ("one two", 3, NO_VERDICT),
    ("3.5", 5, WRONG),
    (".5", 5, WRONG),
    ("5", -5, WRONG),
    ("-5", 5, WRONG),
    ("-$5", 5, WRONG),
    ("twenty sixteen", 36, NO_VERDICT),
    ("1,200", 200, WRONG),
    ("Three", 2, WRONG),
    ("twenty-one", 1, WRONG),
    ("7", "007", WRONG),
    ("1,200", 1200, RIGHT),
    ("$1200.00", "1,200", RIGHT),
    ("Two", 2, RIGHT),
    ("twenty-one", 21, RIGHT),
    ("one thousand two hundred and five", 1205, RIGHT),
    ("minus five", -5, RIGHT),
    ("−5", -5, RIGHT),
    ("２", 2, RIGHT),
    ("3 badges", 3, RIGHT),
    ("2.50", 2.5, RIGHT),
]


def probed(questions, replies):
    """The report, and the lines of the reader's prompt. `replies` are by the number in each question."""

    def reader(prompt):
        asked = re.findall(r"^(\d+)\. Badges (\d+)", prompt.system, re.MULTILINE)
        return Answer("\n".join(f"{number}: {replies[int(row)]}" for number, row in asked))

    tables = (f'[[question]]\nask = "Badges {row}?"\n{text}\n' for row, text in enumerate(questions))
    Path("questions.toml").write_text("".join(tables), encoding="utf-8")
    write_run(Path("run"), 2, handoffs={2: "Nothing."})
    with Server(reader, keep=True) as server:
        found = report("probe", "run", "--questions", "questions.toml", *server.options("kimi-k3"), env=ENV)
    grades = {answer["question"]: answer["right"] for answer in found["answers"]}
    return [grades[f"Badges {row}?"] for row in range(len(questions))], server.prompts[0].system


def another(truth):
    return "yes" if str(truth) in ("yes", "no", "True") else 99 if isinstance(truth, int | float) else "Zed"


@pytest.mark.parametrize("changes_later", [False, True])
def test_each_reply_gets_its_grade(changes_later):
    files = [
        f"answers = {{ 0 = {json.dumps(truth)}{f', 9 = {json.dumps(another(truth))}' * changes_later} }}"
        for _, truth, _ in GRADES
    ]
    grades, _ = probed(files, [reply for reply, _, _ in GRADES])
    for (reply, truth, right), got in zip(GRADES, grades, strict=True):
        is_unlisted = changes_later and right is WRONG and another(truth) == "Zed"
        assert got is (NO_VERDICT if is_unlisted else right), (reply, truth)


def test_the_reader_chooses_where_a_list_gives_nothing_away():
    files = [
        'answers = { 0 = "Yew Wood" }',
        "answers = { 0 = 1200, 9 = 1300 }",
        "answers = { 0 = true }",
        'answers = { 0 = "Yew", 9 = "Elm" }',
        'answers = { 0 = "Yew" }\nchoices = ["Bay", "yew", "Yew Wood"]',
    ]
    grades, prompt = probed(files, ["cannot tell", "1300", "yes", "something else", "Yew Wood"])
    assert grades == [NO_VERDICT, WRONG, RIGHT, WRONG, WRONG]
    assert [form for _, form in sorted(re.findall(r"Badges (\d)\? \((.*)\)", prompt))] == [
        "the answer alone, and no sentence",
        "a number alone",
        "yes or no",
        'exactly one of ["Elm", "Yew", "something else"]',
        'exactly one of ["Bay", "yew", "Yew Wood", "something else"]',
    ]


def test_no_reply_is_right_for_two_different_truths():
    chance = random.Random(0)
    truths = ["yes", "no", "3", "-3", "3.5", "35", "5", "Olaf", "Mira", "Route 3", "Route 35", "3号道路"]
    for _ in range(2000):
        joint = chance.choice([" ", ", ", " or ", ", not ", "/", "-", ".", "; ", " (", ""])
        reply = joint.join(chance.sample(truths, chance.randint(1, 3)))
        assert sum(grade(reply, truth, [truth], "What?") is RIGHT for truth in truths) <= 1, reply
