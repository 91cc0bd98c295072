from collections import Counter

import pytest

import harness
from harness.analysis.notes.answers import AnswerLog
from harness.analysis.notes.audit import Audit, audit
from harness.analysis.notes.mentions import mention
from harness.record.events import Cut, Handoff, Notes, Trial
from tests.support.lossy_scribe import lossy_scribe


@pytest.mark.parametrize(
    ("page", "value", "expected"),
    [
        ("*Don Fern,crab,,37\nUgo Elm", "37", "*Don Fern,crab,,37"),
        ("Don ,,,,,To do", "To do", "Don ,,,,,To do"),
        ("Don @61 air1 sea2", "sea", "Don @61 air1 sea2"),
        ("Ugo: cat; Don: Elm, box37; Tess: owl", "37", "Don: Elm, box37"),
        ("Ugo=Bay Don=Elm Tess=Vale", "Elm", "Don=Elm"),
        ("Done: Ugo, Tess. TODO: Ivo, Don", "To do", "TODO: Don"),
        ("## Done\n- Ugo\n- Don", "Done", "Done: - Don"),
        ("| Don | Elm | cat |", "cat", "Don | Elm | cat |"),
        ("Ugo 19;Don,Tess,Ivo goat;Vic owl", "goat", "Don,Tess,Ivo goat"),
        ("Todo Ugo;Done Ivo,Don", "Done", "Done: Don"),
        ("Ugobay43Donelm19Tess", "Elm", "Donelm19"),
        ("Box: Ugo19 Don37 Tess19", "19", None),
        ("Done: Ugo, Don. To do: Tess", "To do", None),
        ("Done: call Ugo", "Done", None),
        ("Don Elm,,,137", "37", None),
        ("Don Elm\nUgo ,cat", "cat", None),
        ("Ugo Bay, Don Elm, Tess Bay", "Bay", None),
        ("Ugo=Bay Don=Elm Tess=Bay", "Bay", None),
        ("Don Elm\nUgo ,,,,,To do", "To do", None),
        ("Done: Ugo, Tess. To do: Don", "Done", None),
    ],
)
def test_a_value_counts_only_where_it_is_the_subjects(page, value, expected):
    assert mention(page, "Don", value) == expected


def notes(turn, text):
    return Notes(turn=turn, text=text, by="player")


@pytest.mark.parametrize(
    ("events", "handoffs", "expected"),
    [
        ([notes(10, "Tess Elm"), notes(15, "")], 1, ("dropped", 15, "notes")),
        ([Handoff(turn=10, text="Tess Elm"), Handoff(turn=20, text="-")], 2, ("dropped", 20, "handoff")),
        (
            [Handoff(turn=10, text="Tess Elm"), Cut(turn=20, failed_handoff=True)],
            2,
            ("dropped", 20, "handoff"),
        ),
        ([Handoff(turn=10, text="Tess Elm"), Handoff(turn=20, text=None)], 1, ("held",)),
        ([notes(10, "Tess Elm"), Handoff(turn=20, text="Tess Elm"), notes(25, "")], 1, ("held",)),
        ([notes(10, "Tess Elm"), notes(30, "")], 1, ("held",)),
        ([notes(3, "Tess Bay"), notes(15, "Tess Bay,cat")], 1, ("misled", 3, "notes")),
        ([notes(2, "Tess Elm"), notes(5, "")], 1, ("unwritten",)),
        ([], 0, ("in_sight",)),
    ],
)
def test_the_cause_of_a_wrong_answer(events, handoffs, expected):
    when = {"turn": 30, "told_at": 9, "lag": 21, "handoffs": handoffs}
    asked = {"subject": "Tess", "question": "Tess's town?", "truth": "Elm", "answer": "Bay"}
    log = AnswerLog()
    for event in [*events, Trial(number=1, kind="recall", outcome="wrong", **when, **asked)]:
        log.add(event)
    [miss] = log.misses
    assert (miss.cause, *((miss.change.turn, miss.change.part) if miss.change else ())) == expected


def test_only_the_first_answer_to_a_trial_can_be_a_miss():
    untold = {"kind": "unknown", "told_at": None, "lag": None, "handoffs": None}
    asked = {"subject": "Tess", "question": "Tess's town?", "truth": "Elm", "answer": "Bay"}
    log = AnswerLog()
    for turn, (number, outcome) in enumerate([(1, "right"), (2, "wrong"), (1, "wrong"), (2, "wrong")], 1):
        log.add(Trial(turn=turn, number=number, outcome=outcome, **untold, **asked))
    assert [miss.trial.turn for miss in log.misses] == [2]


def test_each_rewrite_that_cost_answers_is_one_finding_and_a_sound_run_has_none():
    options = {"rom": "clerk", "rule": "new", "seed": 1, "turns": 90}
    assert audit(harness.play("scribe", out="sound", **options)) == []
    run = harness.play(lossy_scribe(0.2), out="lossy", **options)
    audited = Audit(run, run.events)
    pages = [event for event in run.events if isinstance(event, Notes)]
    lost = [
        miss for miss in audited.answers.misses if miss.cause == "dropped" and miss.change.part == "notes"
    ]
    for miss in lost:
        *_, before, after = (page.text.split("\n") for page in pages if page.turn <= miss.change.turn)
        assert miss.quote in before and miss.quote not in after
        assert miss.trial.subject in miss.quote and miss.trial.truth in miss.quote
    rewrites = Counter(miss.change.turn for miss in lost)
    assert max(rewrites.values()) > 1
    reported = [finding.turn for finding in audited.findings() if finding.text.startswith("A rewrite")]
    assert sorted(reported) == sorted(rewrites)
    assert {finding.consequence for finding in audited.findings()} == {"wrong_answer"}
