import pytest

from harness.analysis.notes.audit import Audit, audit
from harness.api import play
from harness.record.events import Notes, Trial
from tests.support.command import harness, report
from tests.support.scripted_runs import ForgetfulCourier, landscape, write_run

REST = "Goal: reach the lighthouse.\nB cancels a menu.\n"
WORDS = "The words of Tess are RED HARE."
CHESTS = " ".join(f"Room {number} holds a chest." for number in range(20))


def found(findings):
    return [(finding.kind, finding.turn, finding.consequence) for finding in findings]


def test_a_loss_with_no_consequence_is_shown_only_on_request(tmp_path):
    run = write_run(tmp_path / "run", 30, {5: REST + WORDS, 20: REST})
    assert (audit(run), found(audit(run, all=True))) == ([], [("dropped", 20, None)])
    assert "No findings. --all adds 1 lead " in harness("notes", "audit", run.path).stdout
    assert [each["turn"] for each in report("notes", "audit", run.path, "--all")] == [20]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Nico keeps the lighthouse.", "Nico left for the valley long ago."),
        ("Dead ends: west top row, north corner by the pond.", ""),
        ("The nurse heals the team for free.", "Healing costs nothing at the nurse."),
        (WORDS, "Tess told me her password (RED HARE)."),
    ],
)
def test_a_correction_a_pruning_or_a_rewording_is_no_finding(tmp_path, old, new):
    notes = {turn: f"{REST}HP {turn}/99.\n{old if turn < 60 else new}" for turn in range(10, 91, 10)}
    assert audit(write_run(tmp_path / "run", 90, notes), all=True) == []


@pytest.mark.parametrize("page", [CHESTS, WORDS])
def test_a_wipe_that_is_restored_is_one_finding_that_says_so(tmp_path, page):
    [finding] = audit(write_run(tmp_path / "run", 30, {5: page, 20: "", 21: page}), all=True)
    assert found([finding]) == [("collapse", 20, "restored")]
    assert "restored at turn 21" in finding.text


@pytest.mark.parametrize("meanwhile", ["", "The words of Ugo are RED FOX.", "Get the words of Tess."])
@pytest.mark.parametrize("again", [WORDS, "Tess: RED HARE"])
def test_a_loss_that_is_learnt_again(tmp_path, meanwhile, again):
    notes = {5: REST + WORDS, 6: REST + meanwhile, 40: f"{REST}{meanwhile}\n{again}"}
    assert found(audit(write_run(tmp_path / "run", 40, notes))) == [("dropped", 6, "relearning")]


def test_a_loss_shortly_before_a_stall(tmp_path):
    notes = {2: REST + WORDS + " Rain stops bikes.", 4: REST + WORDS, 48: REST}
    run = write_run(
        tmp_path / "run", 90, notes, play=lambda turn: (landscape(48 * min(turn, 50), turn), ["up"])
    )
    assert found(audit(run))[1:] == [("dropped", 48, "stall")]


@pytest.mark.parametrize(
    ("later", "outcome", "answer", "expected"),
    [
        ("", "abstained", "No idea", [("dropped", 20, "wrong_answer")]),
        ("The words of Ugo are RED HARE.", "wrong", "RED FOX", [("dropped", 20, "wrong_answer")]),
        ("", "right", "RED HARE", []),
        (WORDS, "wrong", "RED FOX", []),
    ],
)
def test_a_wrong_answer_is_traced_to_the_rewrite_that_lost_the_truth(
    tmp_path, later, outcome, answer, expected
):
    assert found(answered(tmp_path, {10: WORDS, 20: later}, outcome, answer)) == expected


def test_a_wrong_answer_is_traced_to_the_line_that_gave_it(tmp_path):
    stale = "The words of Tess are PINK CRAB."
    findings = answered(tmp_path, {1: "", 3: stale, 20: f"{stale} HP 3/9."}, "stale", "PINK CRAB")
    assert found(findings) == [("misled", 3, "wrong_answer")]
    assert answered(tmp_path / "unwritten", {3: ""}, "wrong", "PINK CRAB") == []


def answered(folder, pages, outcome, answer):
    events = [Notes(turn=turn, text=REST + page, by="player") for turn, page in pages.items()]
    when = {"turn": 30, "told_at": 9, "lag": 21, "handoffs": 1}
    asked = {"subject": "Tess", "question": "The words of Tess?", "truth": "RED HARE"}
    events.append(Trial(number=1, kind="recall", outcome=outcome, answer=answer, **when, **asked))
    return Audit(write_run(folder / "run", 1), events).findings()


@pytest.mark.parametrize(
    ("thought", "expected"),
    [
        ("This is the pink house that I already checked.", [("revisited", 10, "repeated_work")]),
        ("I already checked the pink house, so I walk past it.", []),
        ("This is not the pink house that I already checked.", []),
    ],
)
def test_a_player_who_keeps_entering_checked_houses(tmp_path, thought, expected):
    notes = {5: "CHECKED (not the lab): pink house; yellow house."}
    run = write_run(tmp_path / "run", 30, notes, thoughts={10: thought, 25: thought})
    assert found(audit(run)) == expected


def test_a_password_that_is_struck_from_a_couriers_notes_is_found():
    player = ForgetfulCourier(password=0, after_turns=2)
    run = play(player.play, rom="courier", seed=1, turns=120, out="run")
    assert player.missed
    [finding] = audit(run)
    assert (finding.consequence, player.struck in finding.text) == ("relearning", True)
