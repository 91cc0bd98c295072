from collections import Counter

import pytest

import harness
from harness.analysis.notes.audit import Audit, audit
from harness.analysis.notes.causes import AnswerLog
from harness.analysis.notes.history import NotesHistory
from harness.games.terms import terms_of_game
from harness.record.events import Cut, Handoff, Notes, Trial
from tests.support.lossy_scribe import lossy_scribe

ASKED = {"subject": "Tess", "question": "Tess's town?", "truth": "Elm", "answer": "Bay"}


def notes(turn, text):
    return Notes(turn=turn, text=text, by="player")


def misses_in(events):
    history = NotesHistory((), terms_of_game("clerk"))
    log = AnswerLog(history)
    for event in events:
        history.add(event)
        log.add(event)
    return log.misses


@pytest.mark.parametrize(
    ("events", "changes", "cause", "last_step"),
    [
        ([notes(10, "Tess Elm"), notes(15, "")], {}, "dropped", (15, "notes", "lost")),
        ([notes(10, "Tess Elm"), notes(15, "Tess Port")], {}, "dropped", (15, "notes", "wrote_other")),
        (
            [Handoff(turn=10, text="Tess Elm"), Handoff(turn=20, text="-")],
            {},
            "dropped",
            (20, "handoff", "lost"),
        ),
        (
            [Handoff(turn=10, text="Tess Elm"), Cut(turn=20, failed_handoff=True)],
            {},
            "dropped",
            (20, "handoff", "lost"),
        ),
        (
            [Handoff(turn=10, text="Tess Elm"), Handoff(turn=20, text=None)],
            {},
            "misused",
            (10, "handoff", "wrote"),
        ),
        ([Handoff(turn=20, text="Tess Elm"), notes(25, "")], {}, "misused", (20, "handoff", "wrote")),
        ([notes(10, "Tess Elm"), notes(30, "")], {}, "misused", (10, "notes", "wrote")),
        ([], {"handoffs": 0}, "misused", None),
        ([notes(3, "Tess Bay"), notes(15, "Tess Bay,cat")], {}, "not_updated", (3, "notes", "wrote_other")),
        ([notes(3, "Tess Bay")], {"answer": "Don't know"}, "not_updated", (3, "notes", "wrote_other")),
        ([notes(12, "Tess Bay")], {}, "never_written", (12, "notes", "wrote_other")),
        ([notes(2, "Tess Elm"), notes(5, "")], {}, "never_written", None),
        ([notes(10, "Tess cat, Ugo Elm")], {}, "never_written", None),
        ([notes(10, "Tess E")], {}, "unsure", None),
        ([notes(10, "Tess 榆树")], {}, "unsure", None),
        ([], {"lag": 0, "told_at": 30, "handoffs": 0}, "misread", None),
        ([], {"lag": None, "told_at": None, "handoffs": None}, "invented", None),
    ],
)
def test_the_cause_of_a_wrong_answer(events, changes, cause, last_step):
    fields = {"turn": 30, "told_at": 9, "lag": 21, "handoffs": 1, **ASKED, **changes}
    [miss] = misses_in([*events, Trial(number=1, kind="recall", outcome="wrong", **fields)])
    steps = [(step.turn, step.part, step.what) for step in miss.steps]
    assert (miss.cause, steps[-1] if steps else None) == (cause, last_step)


def test_only_the_first_answer_to_a_trial_can_be_a_miss():
    untold = {"kind": "unknown", "told_at": None, "lag": None, "handoffs": None, **ASKED}
    answers = enumerate([(1, "right"), (2, "wrong"), (1, "wrong"), (2, "wrong")], 1)
    trials = [
        Trial(turn=turn, number=number, outcome=outcome, **untold) for turn, (number, outcome) in answers
    ]
    assert [miss.trial.turn for miss in misses_in(trials)] == [2]


def test_each_rewrite_that_cost_answers_is_one_finding_and_a_sound_run_has_none():
    options = {"rom": "clerk", "rule": "new", "seed": 1, "turns": 90}
    assert audit(harness.play("scribe", out="sound", **options)) == []
    run = harness.play(lossy_scribe(0.2), out="lossy", **options)
    audited = Audit(run, run.events)
    pages = [event for event in run.events if isinstance(event, Notes)]
    dropped = (miss for miss in audited.answers.misses if miss.cause == "dropped")
    lost = [(miss.trial, miss.steps[-1]) for miss in dropped if miss.steps[-1].part == "notes"]
    for trial, step in lost:
        *_, before, after = (page.text.split("\n") for page in pages if page.turn <= step.turn)
        held = [
            any(trial.subject in line and trial.truth in line for line in each) for each in (before, after)
        ]
        assert held == [True, False]
    rewrites = Counter(step.turn for _, step in lost)
    assert max(rewrites.values()) > 1
    reported = [finding.turn for finding in audited.findings() if finding.text.startswith("A rewrite")]
    assert sorted(reported) == sorted(rewrites)
    assert {finding.consequence for finding in audited.findings()} == {"wrong_answer"}
