import random
import re
import tracemalloc
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from harness.analysis.gate import Gate
from harness.analysis.notes.audit import audit
from harness.analysis.stalls import StallLog
from harness.api import play
from harness.errors import InputError
from harness.record import events as ev
from harness.sculptor.policy import GATED
from tests.analysis.notes.test_audit import ENGLISH, story
from tests.support.courier_player import courier_player
from tests.support.scripted_runs import landscape, long_run, prose, walking, with_text, write_run


def explore(run):
    log = StallLog(run.png)
    for played, turn in zip(
        (each for each in run.events if isinstance(each, ev.Played)), run.turns, strict=True
    ):
        log.add(played, turn.notes)
    return log


class Signal(NamedTuple):
    kind: str
    turn: int
    text: str

    @property
    def since(self):
        number = int(re.search(r"\d+", self.text)[0])
        return number if self.kind == "stall" else self.turn - number + 1


def signals_of(run, version=GATED.gate_version):
    gate, signals = Gate(run.png, replace(GATED, gate_version=version, cooldown_turns=1)), []
    for event in run.events:
        gate.notice(event)
        if isinstance(event, ev.Played):
            found = re.findall(r"(\w+): (.*?\.)(?:; |$)", gate.trigger() or "")
            signals += [Signal(kind, event.turn, text) for kind, text in found]
    return signals


def after_writing(gate, turn, notes, frame=None):
    gate.notice(ev.Notes(turn=turn, text=notes, by="player"))
    gate.notice(ev.Played(turn=turn, frame=frame, buttons=("a",), frames=60, settled=True, next_frame=None))
    return gate.trigger()


def after_a_walk(then):
    """Fifty turns along the road, and `then(turn)` from where they end."""
    return lambda turn: (landscape(48 * turn, turn), ["right"] * 3) if turn <= 50 else then(turn)


def wall(turn):
    return landscape(2400, turn), ["up"]


def pacing(turn):
    return landscape(2400 + 80 * abs(turn % 6 - 3), turn), ["left" if turn % 6 < 3 else "right"] * 5


def flailing(turn):
    return landscape(2400, turn), random.Random(turn).choices(["a", "b", "up", "left"], k=2)


def dialogue(turn):
    return with_text(landscape(2400, turn), turn), ["a"]


def looping_dialogue(turn):
    return with_text(landscape(2400, turn), turn % 5), ["a"]


def battle(turn):
    """Stock phrases, with a new one now and then and a health bar that shrinks."""
    pixels = with_text(landscape(9000, 0), turn if turn % 4 == 0 else turn % 4)
    pixels[30:34, 20 : 220 - turn] = 0xFF0000FF
    return pixels, ["a"] if turn % 4 else ["down", "right", "a"]


@pytest.mark.parametrize("trap", [wall, pacing, flailing, looping_dialogue])
def test_a_trap_is_noticed_within_forty_turns_and_keeps_firing(tmp_path, trap):
    run = write_run(tmp_path / "run", 130, play=after_a_walk(trap))
    stalls = [signal for signal in signals_of(run) if signal.kind == "stall"]
    assert 50 < stalls[0].since < stalls[0].turn <= 90
    assert [signal.turn for signal in stalls] == list(range(stalls[0].turn, 131))
    [span] = explore(run).stalls
    assert (span.start, span.end) == (stalls[0].since, 130)


@pytest.mark.parametrize("healthy", [dialogue, battle])
def test_long_dialogues_and_battles_are_quiet(tmp_path, healthy):
    assert signals_of(write_run(tmp_path / "run", 190, play=after_a_walk(healthy))) == []


def test_walking_all_the_way_back_is_quiet(tmp_path):
    run = write_run(tmp_path / "run", 280, play=walking(lambda turn: 37 * (140 - abs(turn - 140))))
    assert signals_of(run) == []


def test_a_wide_circle_is_a_stall_although_no_two_screenshots_are_equal(tmp_path):
    def position(turn):
        return (
            37 * turn
            if turn < 70
            else 37 * abs((turn - 70) % 120 - 60) + turn % 7
            if turn < 280
            else 48 * turn
        )

    run = write_run(tmp_path / "run", 300, play=walking(position))
    assert len({turn.frame for turn in run.turns}) == 300
    [span] = explore(run).stalls
    assert (span.start, span.end, span.cause) == (pytest.approx(70, abs=8), 279, "circling")


def test_circling_is_signalled_soon_after_the_track_is_crossed_but_not_by_the_first_gate(tmp_path):
    """Ninety turns out, all the way back, and out again."""
    run = write_run(tmp_path / "run", 200, play=walking(lambda turn: 37 * abs((turn + 90) % 180 - 90)))
    assert signals_of(run)[0].turn == pytest.approx(190, abs=5)
    assert signals_of(run, 1) == []


@pytest.mark.parametrize("scale", [1, 3])
def test_places_are_counted_by_ground_covered_at_any_scale(tmp_path, scale):
    def places(name, position):
        return explore(write_run(tmp_path / name, 40, play=walking(position), scale=scale)).places

    assert places("still", lambda turn: 0) == 1
    assert places("far", lambda turn: 300 * turn) == 40
    assert 4 <= places("near", lambda turn: 21 * turn) <= 12


def test_the_same_press_on_a_still_screen_is_repetition_before_it_is_a_stall(tmp_path):
    first = signals_of(write_run(tmp_path / "run", 75, play=after_a_walk(wall)))[0]
    assert (first.kind, first.since, first.turn) == (
        "repetition",
        pytest.approx(51, abs=2),
        pytest.approx(63, abs=2),
    )


def test_without_screenshots_buttons_and_notes_show_a_stall(tmp_path):
    pressing = write_run(
        tmp_path / "buttons", 100, play=lambda turn: (None, ["left" if turn % 2 else "right"])
    )
    assert [(span.end, span.cause) for span in explore(pressing).stalls] == [(100, "same_buttons")]
    notes = {5: "If stuck, press B.", 50: "I am completely stuck.", 120: "Free again."}
    saying = explore(write_run(tmp_path / "notes", 200, notes))
    assert [(span.start, span.end) for span in saying.stalls] == [(50, 119)]
    assert (saying.places, sum(span.turns for span in saying.stalls)) == (0, 70)


def test_lapses_of_the_notes_are_signalled_once(tmp_path):
    notes = story(ENGLISH, "fetch the parcel") | {230: prose(random.Random(1), 60), 240: "Go on."}
    found = signals_of(write_run(tmp_path / "run", 240, notes))
    assert [(signal.kind, signal.turn) for signal in found] == [("resurrected", 160), ("collapse", 240)]


def test_a_rollback_is_not_signalled():
    notes, gate = story(ENGLISH), Gate(bytes, GATED)
    assert not any(after_writing(gate, turn, notes[turn]) for turn in range(20, 141, 20))
    gate.notice(ev.Notes(turn=140, text=notes[40], by="rollback"))
    assert after_writing(gate, 141, notes[40]) is None


def test_memory_does_not_grow_with_the_run(tmp_path):
    run = long_run(tmp_path / "run", 1, 1, screenshots=True)
    gate, rng, sizes = Gate(lambda frame: run.png(run.turns[0].frame), GATED), random.Random(0), []
    after_writing(gate, 0, "", "warm")
    tracemalloc.start()
    for turn in range(1, 6001):
        word = "".join(rng.choices("bcdfghklmnpr", k=6))
        after_writing(gate, turn, f"The {word} guards the {word[::-1]}.", None if turn % 50 else str(turn))
        if turn % 1000 == 0:
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] < 1.1 * sizes[-2]


def test_a_healthy_player_of_courier_raises_nothing():
    run = play(courier_player, rom="courier", seed=1, turns=600, out="run")
    assert run.status == "won"
    assert (signals_of(run), audit(run)) == ([], [])
    assert explore(run).places >= 30


def test_a_random_player_of_courier_is_stalled_for_most_of_its_run():
    assert (
        sum(span.turns for span in explore(play("random", rom="courier", turns=300, out="run")).stalls) > 150
    )


def test_a_damaged_screenshot_is_named(tmp_path):
    run = write_run(tmp_path / "run", 3, play=wall)
    run.stored_path("frames", run.turns[1].frame).write_bytes(b"not a picture")
    with pytest.raises(InputError, match=run.turns[1].frame):
        explore(run)
