"""Spans of turns that go nowhere, found one turn at a time."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.notes.cues import says_stuck
from harness.analysis.notes.statements import read_page
from harness.record.events import Notes, Played
from harness.record.run import Run

if TYPE_CHECKING:
    from harness.analysis.screens import ScreenMemory, Sighting, View

Cause = Literal["trapped", "circling", "same_buttons", "says_stuck"]
DESCRIPTIONS: dict[Cause, str] = {
    "trapped": "the same few screens kept coming back",
    "circling": "the player went over old ground and reached almost no new place",
    "same_buttons": "the same buttons repeated and the notes gained nothing (no screenshots)",
    "says_stuck": "the notes said that the player was stuck (no screenshots)",
}

_DIRECTIONS = {"up", "down", "left", "right"}
_TRAPPED_TURNS = 30
# A turn counts for at most so many fresh cells, so that one new menu does not hide a trap.
_FULLY_FRESH = 4
_TRAPPED_FRESHNESS = 14
_CIRCLING_TURNS = 100
_CIRCLING_RETREADS = 35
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
    cause: Cause

    @property
    def turns(self) -> int:
        return self.end - self.start + 1


class StallDetector:
    """Time per turn and memory are bounded. NumPy and Pillow load with the first screenshot."""

    def __init__(self, read_png: Callable[[str], bytes]) -> None:
        self.places = 0
        self._read_png = read_png
        self._memory: ScreenMemory | None = None
        self._look = lru_cache(maxsize=64)(self._view)
        self._freshness: deque[tuple[int, int]] = deque(maxlen=_TRAPPED_TURNS)
        self._trapped_since: int | None = None
        self._lost_since = 1
        self._since_new_place = self._retreads = self._stale = self._stale_streak = 0
        self._presses: deque[tuple[str, ...]] = deque(maxlen=_LONGEST_CYCLE)
        self._cycle_streaks = [0] * _LONGEST_CYCLE
        self._notes, self._statements = "", set[str]()
        self._notes_grew = 0
        self._says_stuck_since: int | None = None

    def observe(self, turn: int, frame: str | None, buttons: Sequence[str], notes: str) -> Stall | None:
        """The stall that holds at this turn, if any."""
        walked = bool(self._presses) and _is_walk(self._presses[-1])
        self._follow_buttons(tuple(buttons))
        if frame is None:
            return self._without_screenshot(turn, notes)
        self._says_stuck_since, self._notes, self._notes_grew = None, "", turn
        sighting = self._see(frame)
        circling, trapped = self._circling(turn, sighting, walked), self._trapped(turn, sighting)
        return replace(circling, cause="trapped") if circling and trapped else circling or trapped

    @property
    def repeating(self) -> int:
        """For how many turns the same few presses have shown nothing new, once that is notable."""
        turns = min(max(self._cycle_streaks), self._stale_streak)
        return turns if turns >= _REPEATING_TURNS else 0

    def _view(self, frame: str) -> "View":
        from harness.analysis.screens import view_of

        return view_of(frame, self._read_png(frame))

    def _see(self, frame: str) -> "Sighting":
        if self._memory is None:
            from harness.analysis.screens import ScreenMemory

            self._memory = ScreenMemory()
        sighting = self._memory.see(self._look(frame))
        self.places += sighting.new_place
        self._stale_streak = self._stale_streak + 1 if sighting.just_seen else 0
        return sighting

    def _trapped(self, turn: int, sighting: "Sighting") -> Stall | None:
        self._freshness.append((turn, min(sighting.fresh_cells, _FULLY_FRESH)))
        freshness = sum(cells for _, cells in self._freshness)
        if len(self._freshness) < _TRAPPED_TURNS or freshness > _TRAPPED_FRESHNESS or sighting.new_place:
            self._trapped_since = None
            return None
        if self._trapped_since is None:
            if sighting.fresh_cells:
                return None
            self._trapped_since = next(earlier for earlier, cells in self._freshness if not cells)
        return Stall(self._trapped_since, turn, "trapped")

    def _circling(self, turn: int, sighting: "Sighting", walked: bool) -> Stall | None:
        """Walking back the way one came is not circling, and a battle or a dialogue is not walking."""
        if sighting.new_place:
            # One new place after a long drought is not yet a way out, so a later stall dates from before it.
            if self._since_new_place < _CIRCLING_TURNS or not self._retreads:
                self._lost_since = turn + 1
            self._since_new_place = self._retreads = self._stale = 0
            return None
        self._since_new_place += 1
        self._retreads += walked and sighting.retrodden
        self._stale += not sighting.fresh_cells
        turns = self._since_new_place
        circling = turns >= _CIRCLING_TURNS and self._retreads >= _CIRCLING_RETREADS
        idling = turns >= _IDLING_TURNS and self._stale > turns / 2
        return Stall(self._lost_since, turn, "circling") if circling or idling else None

    def _follow_buttons(self, buttons: tuple[str, ...]) -> None:
        for index, earlier in enumerate(reversed(self._presses)):
            self._cycle_streaks[index] = self._cycle_streaks[index] + 1 if buttons == earlier else 0
        self._presses.append(buttons)

    def _without_screenshot(self, turn: int, notes: str) -> Stall | None:
        if notes != self._notes:
            texts = {statement.text for statement in read_page(notes).statements}
            if not texts <= self._statements:
                self._notes_grew = turn
            self._notes, self._statements = notes, texts
            self._says_stuck_since = (self._says_stuck_since or turn) if any(map(says_stuck, texts)) else None
        if self._says_stuck_since and turn - self._says_stuck_since >= _SAYS_STUCK_TURNS:
            return Stall(self._says_stuck_since, turn, "says_stuck")
        repeats = min(max(self._cycle_streaks), turn - self._notes_grew)
        # A long dialogue is also one button again and again.
        needed = _BLIND_REPEATING_TURNS * (1 if any(map(_is_walk, self._presses)) else 3)
        return Stall(turn - repeats, turn, "same_buttons") if repeats >= needed else None


def _is_walk(buttons: tuple[str, ...]) -> bool:
    return bool(buttons) and sum(button in _DIRECTIONS for button in buttons) >= 0.75 * len(buttons)


class Exploration(Struct, frozen=True):
    """`places` counts screens that were mostly new scenery, and is None for a run without screenshots."""

    places: int | None
    stalled_turns: int
    stalls: list[Stall]


class StallLog:
    """The stalls of a run so far. Those that overlap or nearly touch are one."""

    def __init__(self, read_png: Callable[[str], bytes]) -> None:
        self.stalls: list[Stall] = []
        self._detector = StallDetector(read_png)

    def add(self, played: Played, notes: str) -> None:
        stall = self._detector.observe(played.turn, played.frame, played.buttons, notes)
        while stall and self.stalls and stall.start <= self.stalls[-1].end + _JOINED_WITHIN_TURNS:
            earlier = self.stalls.pop()
            cause = earlier.cause if earlier.turns >= stall.turns - 1 else stall.cause
            stall = Stall(min(earlier.start, stall.start), stall.end, cause)
        if stall:
            self.stalls.append(stall)

    @property
    def exploration(self) -> Exploration:
        stalled = sum(stall.turns for stall in self.stalls)
        return Exploration(self._detector.places or None, stalled, list(self.stalls))


def explore(run: Run) -> Exploration:
    log, notes = StallLog(run.png), ""
    for event in run.events:
        if isinstance(event, Notes):
            notes = event.text
        elif isinstance(event, Played):
            log.add(event, notes)
    return log.exploration
