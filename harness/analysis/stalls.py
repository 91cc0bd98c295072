"""Spans of turns that go nowhere, found one turn at a time."""

from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from harness.analysis.notes.cues import says_stuck
from harness.analysis.notes.facts import Fact
from harness.analysis.notes.pages import facts_of
from harness.analysis.notes.revivals import STILL_SAID
from harness.emulator.interface import DIRECTIONS
from harness.games.terms import NO_TERMS
from harness.record.events import Number, Played
from harness.sculptor.policy import GATE_VERSION

if TYPE_CHECKING:
    from harness.analysis.screens import ScreenMemory, Sighting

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


class StallLog:
    """The `stalls` of a run so far, and its `places`: how many screens were mostly new scenery.

    A new high in the referee's number `score` is a goal achieved, even on old ground.
    """

    def __init__(
        self, read_png: Callable[[str], bytes], score: str | None = None, version: int = GATE_VERSION
    ) -> None:
        self.stalls: list[Stall] = []
        self.places = 0
        self._read_png = read_png
        self._score, self._best, self._scored = score, 0, False
        self._trap = _Trap()
        self._circle = _Circle(_CIRCLING_RETREADS[version])
        self._notes = _NotesWatch()
        self._presses: deque[tuple[str, ...]] = deque(maxlen=_LONGEST_CYCLE)
        self._cycle_streaks = [0] * _LONGEST_CYCLE
        self._still_turns = self._blind_turns = 0

    def count(self, number: Number) -> None:
        if number.name == self._score and number.value > self._best:
            self._best, self._scored = number.value, True

    def add(self, played: Played, notes: str) -> Stall | None:
        """The stall that holds at this turn, if any."""
        turn = played.turn
        walked = bool(self._presses) and _is_walk(self._presses[-1])
        for back, earlier in enumerate(reversed(self._presses)):
            self._cycle_streaks[back] = self._cycle_streaks[back] + 1 if played.buttons == earlier else 0
        self._presses.append(played.buttons)
        self._notes.read(turn, notes)
        stall = self._on_screen(turn, played.frame, walked) if played.frame else self._unseen(turn)
        self._scored = False
        if stall:
            self._join(stall)
        return stall

    @property
    def repeating(self) -> int:
        """For how many turns the same few presses have shown nothing new, once that is notable."""
        turns = min(max(self._cycle_streaks), self._still_turns)
        return turns if turns >= _REPEATING_TURNS else 0

    @cached_property
    def _screens(self) -> "ScreenMemory":
        from harness.analysis.screens import ScreenMemory  # It loads NumPy and Pillow.

        return ScreenMemory(self._read_png)

    def _on_screen(self, turn: int, frame: str, walked: bool) -> Stall | None:
        sighting = self._screens.see(frame)
        self.places += sighting.new_place
        self._still_turns = self._still_turns + 1 if sighting.just_seen else 0
        self._blind_turns = 0
        achieved = self._scored or self._notes.achieved == turn
        circling = self._circle.observe(turn, sighting, walked, achieved=achieved)
        trapped = self._trap.observe(turn, sighting)
        if circling and trapped:
            return Stall(min(circling.start, trapped.start), turn, "trapped")
        return circling or trapped

    def _unseen(self, turn: int) -> Stall | None:
        self._still_turns = 0
        self._blind_turns += 1
        stuck = min(self._blind_turns, turn - self._notes.free)
        if stuck >= _SAYS_STUCK_TURNS:
            return Stall(turn - stuck + 1, turn, "says_stuck")
        repeats = min(self._blind_turns, max(self._cycle_streaks), turn - self._notes.grew)
        # A long dialogue is also one button again and again.
        needed = _BLIND_REPEATING_TURNS * (1 if any(map(_is_walk, self._presses)) else 3)
        return Stall(turn - repeats + 1, turn, "same_buttons") if repeats >= needed else None

    def _join(self, stall: Stall) -> None:
        """Stalls that overlap or nearly touch are one."""
        while self.stalls and stall.start <= self.stalls[-1].end + _JOINED_WITHIN_TURNS:
            earlier = self.stalls.pop()
            cause = earlier.cause if earlier.turns >= stall.turns - 1 else stall.cause
            stall = Stall(min(earlier.start, stall.start), stall.end, cause)
        self.stalls.append(stall)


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
    """The last turns at which the notes `grew`, called a goal `achieved`, and were `free` of "I am stuck"."""

    def __init__(self) -> None:
        self.grew = self.achieved = self.free = 0
        self._text = ""
        self._facts: dict[str, Fact] = {}
        self._stuck: set[str] = set()

    def read(self, turn: int, text: str) -> None:
        if text != self._text:
            self._text = text
            self._follow(turn, facts_of(text, NO_TERMS))
        if not self._stuck:
            self.free = turn

    def _follow(self, turn: int, facts: dict[str, Fact]) -> None:
        removed = [self._facts.pop(key) for key in self._facts.keys() - facts.keys()]
        added = [fact for key, fact in facts.items() if key not in self._facts]
        self._facts |= {fact.key: fact for fact in added}
        self._stuck = (self._stuck & facts.keys()) | {fact.key for fact in added if says_stuck(fact.text)}
        if added:
            self.grew = turn
        deeds = [fact for fact in added if fact.role == "done"]
        goals = [fact for fact in removed if deeds and fact.role == "goal"]
        if any(deed.share_in(goal.meanings) >= STILL_SAID for deed in deeds for goal in goals):
            self.achieved = turn


def _is_walk(buttons: tuple[str, ...]) -> bool:
    return bool(buttons) and sum(button in DIRECTIONS for button in buttons) >= 0.75 * len(buttons)
