"""The numbers that a replay read, put in the order of the log and held against it."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from harness.emulator.position import RecordedStep
from harness.record import events as ev
from harness.record.run import Run
from harness.referee.numbers import LoggedNumbers, Values
from harness.replays.proof import Mismatch

Readings = Iterable[tuple[RecordedStep, Values]]


def numbers_of(run: Run, readings: Readings) -> list[ev.Number]:
    """The events that live play would have recorded, had it read these numbers from the start."""
    logged, events = LoggedNumbers(), []
    for event, values in _with_values(run, readings):
        if isinstance(event, ev.Played | ev.Scene):
            for number in logged.changes(values, event.turn):
                logged.notice(number)
                events.append(number)
    return events


def false_number(run: Run, readings: Readings, since: int | None) -> Mismatch | None:
    """What comes before the fork that brought the file in, at turn `since`, was read by another file."""
    logged = LoggedNumbers()
    forks_to_come = sum(each.turn <= since for each in run.header.lineage) if since is not None else 0
    due: list[ev.Number] = []
    for event, values in _with_values(run, readings):
        logged.notice(event)
        forks_to_come -= isinstance(event, ev.Forked)
        if forks_to_come > 0:
            continue
        if isinstance(event, ev.Number):
            if not any((each.name, each.value) == (event.name, event.value) for each in due):
                in_game = values.get(event.name)
                truth = "gives no reading" if in_game is None else f"has {in_game}"
                truth = "has not changed it" if in_game == event.value else truth
                what = f"the number {event.name!r} is {event.value} in the log, and the game {truth}"
                return Mismatch(event.turn, what)
        elif due and _comes_after_scoring(event):
            what = f"the number {due[0].name!r} is {due[0].value} in the game, and the log does not say so"
            return Mismatch(due[0].turn, what)
        if isinstance(event, ev.Played | ev.Scene | ev.Forked | ev.Number):
            due = logged.changes(values, event.turn)
    return None


def _comes_after_scoring(event: ev.Event) -> bool:
    """A run that ends in any other way may have stopped between a step and the scoring of it."""
    if isinstance(event, ev.Ended):
        return event.outcome in ("turn_limit", "won")
    return isinstance(event, ev.Played | ev.Scene | ev.Checkpoint | ev.Call)


def _with_values(run: Run, readings: Readings) -> Iterator[tuple[ev.Event, Values]]:
    """Each event, and the game's numbers once it has happened."""
    after_step: defaultdict[tuple[int, str], deque[Values]] = defaultdict(deque)
    # A replay takes the steps before a rewind twice, and two forks of one turn may each take an equal step.
    for recorded, values in {id(reading[0]): reading for reading in readings}.values():
        after_step[recorded.turn, recorded.step.kind].append(values)
    after_turn: dict[int, Values] = {}
    rewound_to, values = 0, {}
    for event, _ in run.read():
        match event:
            case ev.Sculpted(to_turn=int(to_turn)):
                rewound_to = to_turn
            case ev.Scene(cause="rewind"):
                values = after_turn[event.turn] = after_turn[rewound_to]
            case ev.Played() | ev.Scene():
                kind = event.cause if isinstance(event, ev.Scene) else "press"
                if not after_step[event.turn, kind]:
                    return  # The run is still being played, and has gone past the replay.
                values = after_turn[event.turn] = after_step[event.turn, kind].popleft()
        yield event, values
