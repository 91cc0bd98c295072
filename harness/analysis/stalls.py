"""Spans of turns that go nowhere, found one turn at a time."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from harness.analysis.notes.cues import says_stuck
from harness.analysis.notes.revivals import STILL_SAID
from harness.analysis.notes.tracker import Tracker
from harness.emulator.interface import DIRECTIONS
from harness.record.events import Number, Played
from harness.sculptor.policy import GATE_VERSION

if TYPE_CHECKING:
    from harness.analysis.screens import ScreenMemory, Sighting, View

StallCause = Literal["trapped", "circling", "same_buttons", "says_stuck"]
DESCRIPTIONS: dict[StallCause, str] = {
    "trapped": "the same few screens kept coming back",
    "circling": "the player went over old ground and reached almost no new place",
    "same_buttons": "the same buttons repeated and the notes gained nothing (no screenshots)",
    "says_stuck": "the notes said that the player was stuck (no screenshots)",
}

_TRAPPED_TURNS = 30
# A turn counts for at most so many fresh cells, so that one new menu does not hide a trap.
_FULLY_FRESH = 4
_TRAPPED_FRESHNESS = 14
_CIRCLING_TURNS = 100
_CIRCLING_WALKS = 35
# By the version of the gate: how many of those walks must cross the player's own track.
_CIRCLING_RETREADS = {1: 35, 2: 1}
_IDLING_TURNS = 200
_LONGEST_CYCLE = 4
_REPEATING_TURNS = 12
_BLIND_REPEATING_TURNS = 60
_SAYS_STUCK_TURNS = 30
_JOINED_WITHIN_TURNS = 10


class Stall(Struct, frozen=True):
    """Turns `start` to `end`, both included."""

    start: int
    end: int
    cause: StallCause

    @property
    def turns(self) -> int:
        return self.end - self.start + 1


class StallDetector:
    """Time per turn and memory are bounded. NumPy and Pillow load with the first screenshot."""

    def __init__(self, read_png: Callable[[str], bytes], version: int = GATE_VERSION) -> None:
        self.places = 0
        self._memory: ScreenMemory | None = None
        # Not a bound method: a cycle would keep the tables of each of many runs until a collection.
        self._look = lru_cache(maxsize=64)(partial(_view, read_png))
        self._trap, self._circle, self._notes = _Trap(), _Circle(_CIRCLING_RETREADS[version]), _NotesWatch()
        self._presses: deque[tuple[str, ...]] = deque(maxlen=_LONGEST_CYCLE)
        self._cycle_streaks = [0] * _LONGEST_CYCLE
        self._still_turns = self._blind_turns = 0

    def observe(
        self, turn: int, frame: str | None, buttons: Sequence[str], notes: str, scored: bool = False
    ) -> Stall | None:
        """The stall that holds at this turn, if any."""
        walked = bool(self._presses) and _is_walk(self._presses[-1])
        self._follow_buttons(tuple(buttons))
        self._notes.read(turn, notes)
        if frame is None:
            self._still_turns, self._blind_turns = 0, self._blind_turns + 1
            return self._without_screenshot(turn)
        sighting = self._see(frame)
        self.places += sighting.new_place
        self._still_turns, self._blind_turns = self._still_turns + 1 if sighting.just_seen else 0, 0
        circling = self._circle.observe(
            turn, sighting, walked, achieved=scored or self._notes.achieved == turn
        )
        trapped = self._trap.observe(turn, sighting)
        return (
            Stall(min(circling.start, trapped.start), turn, "trapped")
            if circling and trapped
            else circling or trapped
        )

    @property
    def repeating(self) -> int:
        """For how many turns the same few presses have shown nothing new, once that is notable."""
        turns = min(max(self._cycle_streaks), self._still_turns)
        return turns if turns >= _REPEATING_TURNS else 0

    def _see(self, frame: str) -> "Sighting":
        if self._memory is None:
            from harness.analysis.screens import ScreenMemory

            self._memory = ScreenMemory()
        return self._memory.see(self._look(frame))

    def _follow_buttons(self, buttons: tuple[str, ...]) -> None:
        for index, earlier in enumerate(reversed(self._presses)):
            self._cycle_streaks[index] = self._cycle_streaks[index] + 1 if buttons == earlier else 0
        self._presses.append(buttons)

    def _without_screenshot(self, turn: int) -> Stall | None:
        stuck = min(self._blind_turns, self._notes.turns_stuck(turn))
        if stuck >= _SAYS_STUCK_TURNS:
            return Stall(turn - stuck + 1, turn, "says_stuck")
        repeats = min(self._blind_turns, max(self._cycle_streaks), turn - self._notes.grew)
        # A long dialogue is also one button again and again.
        needed = _BLIND_REPEATING_TURNS * (1 if any(map(_is_walk, self._presses)) else 3)
        return Stall(turn - repeats + 1, turn, "same_buttons") if repeats >= needed else None


def _view(read_png: Callable[[str], bytes], frame: str) -> "View":
    from harness.analysis.screens import view_of

    return view_of(frame, read_png(frame))


class _Trap:
    """A short span in which the screen shows next to nothing that it has not just shown."""

    def __init__(self) -> None:
        self._freshness: deque[tuple[int, int]] = deque(maxlen=_TRAPPED_TURNS)
        self._since: int | None = None

    def observe(self, turn: int, sighting: "Sighting") -> Stall | None:
        fresh = _FULLY_FRESH if sighting.elsewhere else min(sighting.fresh_cells, _FULLY_FRESH)
        self._freshness.append((turn, fresh))
        total = sum(cells for _, cells in self._freshness)
        if len(self._freshness) < _TRAPPED_TURNS or total > _TRAPPED_FRESHNESS or sighting.new_place:
            self._since = None
        elif self._since is None and not fresh:
            self._since = next(earlier for earlier, cells in self._freshness if not cells)
        return None if self._since is None else Stall(self._since, turn, "trapped")


class _Circle:
    """A long span with no new place and no goal achieved, spent on old ground or old screens.

    Walking back the way one came crosses no ground twice, and a battle or a dialogue is not walking.
    """

    def __init__(self, needed_retreads: int) -> None:
        self._needed_retreads = needed_retreads
        self._since = 1
        self._turns = self._walks = self._retreads = self._stale = 0

    def observe(self, turn: int, sighting: "Sighting", walked: bool, *, achieved: bool) -> Stall | None:
        if sighting.new_place or achieved:
            # One new place after a long drought is not yet a way out, so a later stall dates from before it.
            if achieved or self._turns < _CIRCLING_TURNS or not self._retreads:
                self._since = turn + 1
            self._turns = self._walks = self._retreads = self._stale = 0
            return None
        self._turns += 1
        self._walks += walked
        self._retreads += walked and sighting.retrodden
        self._stale += sighting.just_seen
        wandering = self._walks >= _CIRCLING_WALKS and self._retreads >= self._needed_retreads
        circling = wandering and self._turns >= _CIRCLING_TURNS
        idling = self._turns >= _IDLING_TURNS and self._stale > self._turns / 2
        return Stall(self._since, turn, "circling") if circling or idling else None


class _NotesWatch:
    """The last turns at which the notes `grew` by a fact, and turned a goal into one `achieved`."""

    def __init__(self) -> None:
        self.grew = self.achieved = 0
        self._tracker = Tracker()
        self._stuck_since: int | None = None

    def read(self, turn: int, text: str) -> None:
        if text == self._tracker.texts["notes"]:
            return
        rewrite = self._tracker.rewrite(turn, text)
        if rewrite.added:
            self.grew = turn
        deeds = [stay.fact for stay in rewrite.added if stay.fact.role == "done"]
        goals = [stay.fact for stay in rewrite.removed if deeds and stay.fact.role == "goal"]
        if any(deed.share_in(goal.meanings) >= STILL_SAID for deed in deeds for goal in goals):
            self.achieved = turn
        stuck = any(says_stuck(stay.fact.text) for stay in self._tracker.stays["notes"].values())
        self._stuck_since = (self._stuck_since or turn) if stuck else None

    def turns_stuck(self, turn: int) -> int:
        return turn - self._stuck_since + 1 if self._stuck_since else 0


def _is_walk(buttons: tuple[str, ...]) -> bool:
    return bool(buttons) and sum(button in DIRECTIONS for button in buttons) >= 0.75 * len(buttons)


class StallLog:
    """The stalls of a run so far. Those that overlap or nearly touch are one.

    A new high in the referee's number `score` is a goal achieved, even on old ground.
    """

    def __init__(self, read_png: Callable[[str], bytes], score: str | None = None) -> None:
        self.stalls: list[Stall] = []
        self._detector = StallDetector(read_png)
        self._score, self._best, self._scored = score, 0, False

    def count(self, number: Number) -> None:
        if number.name == self._score and number.value > self._best:
            self._best, self._scored = number.value, True

    def add(self, played: Played, notes: str) -> None:
        stall = self._detector.observe(played.turn, played.frame, played.buttons, notes, self._scored)
        self._scored = False
        while stall and self.stalls and stall.start <= self.stalls[-1].end + _JOINED_WITHIN_TURNS:
            earlier = self.stalls.pop()
            cause = earlier.cause if earlier.turns >= stall.turns - 1 else stall.cause
            stall = Stall(min(earlier.start, stall.start), stall.end, cause)
        if stall:
            self.stalls.append(stall)

    @property
    def places(self) -> int:
        """How many screens were mostly new scenery."""
        return self._detector.places
