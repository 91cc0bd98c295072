"""The referee over a replay: its events are derived again, to check the log's or to take their place."""

from collections import Counter
from pathlib import Path

from harness.errors import HarnessError
from harness.record import events as ev
from harness.record.run import Run
from harness.referee.judge import Rescored
from harness.referee.scorekeeper import Ruling, Scorekeeper
from harness.replays.proof import Mismatch, Replay, as_text
from harness.session.options import Options


def derive(replay: Replay, forks: int = 0) -> tuple[list[Ruling], list[Ruling]]:
    """The rulings in the log of a replay that has passed, and those that its own referee makes.

    All before the first `forks` forks is taken as it stands, since another file may have scored it.
    """
    keeper = Scorekeeper(replay.referee, replay.run) if replay.referee else None
    logged: list[Ruling] = []
    derived: list[Ruling] = []
    for reading, event in replay.readings():
        # A run can stop between a step and its scoring, and then be forked.
        if keeper and reading and not forks and not isinstance(event, ev.Ended | ev.Opened | ev.Forked):
            for ruling in keeper.rulings(reading):
                keeper.notice(ruling)
                derived.append(ruling)
        if isinstance(event, Ruling) and not forks:
            logged.append(event)
        elif keeper and event:
            keeper.notice(event)
        if forks and isinstance(event, ev.Forked):
            forks -= 1
    return logged, derived


def false_ruling(replay: Replay) -> Mismatch | None:
    """The first place at which the log's trials, numbers and milestones are not the game's."""
    run = replay.run
    referee = replay.referee
    since = referee.since if referee else run.totals.turns
    forks = sum(since is not None and each.turn <= since for each in run.header.lineage)
    logged, derived = derive(replay, forks)
    false = _without(logged, derived)
    missing = _without(derived, logged)
    if run.status not in ("turn_limit", "won"):  # It may have stopped before its last step was scored.
        missing = [ruling for ruling in missing if ruling.turn < len(replay.turns)]
    if missing and not (false and false[0].turn <= missing[0].turn):
        return Mismatch(missing[0].turn, f"{_stated(missing[0])} in the game, and not in the log")
    if not false:
        return None
    true = next((each for each in missing if _subject(each) == _subject(false[0])), None)
    what = (
        _falsehood(false[0], true) if referee else f"{_stated(false[0])} in a run that has no milestone file"
    )
    return Mismatch(false[0].turn, what, as_text(false[0]), as_text(true))


def _without(rulings: list[Ruling], others: list[Ruling]) -> list[Ruling]:
    unmatched = Counter(map(as_text, rulings)) - Counter(map(as_text, others))
    return [ruling for ruling in rulings if unmatched[as_text(ruling)]]


def _subject(ruling: Ruling) -> tuple[int, str]:
    if isinstance(ruling, ev.Trial):
        return ruling.turn, f"trial {ruling.number}"
    return ruling.turn, f"the {type(ruling).__name__.lower()} {ruling.name!r}"


def _stated(ruling: Ruling) -> str:
    return f"{_subject(ruling)[1]} is" + (f" {ruling.value}" if isinstance(ruling, ev.Number) else "")


def _falsehood(false: Ruling, true: Ruling | None) -> str:
    if isinstance(true, ev.Number):
        return f"{_stated(false)} in the log, and the game has {true.value}"
    if isinstance(false, ev.Number):
        return f"{_stated(false)} in the log, but the game has not changed it, or the game gives no reading"
    if isinstance(true, ev.Trial):
        return f"{_stated(false)} not scored as the game scores it"
    return f"{_stated(false)} in the log, and not in the game"


def rescore(run: Run, path: Path, rom_name: str | None = None) -> Rescored | None:
    """Replay a run, and score it by the file of `--milestones`. An imported one cannot be."""
    if run.header.imported:
        return None
    replay = Replay(run, Options(rom=rom_name, milestones=path))
    if replay.referee is None:
        return None, []
    if mismatch := replay.check():
        raise HarnessError(f"{run.name} cannot be scored: at turn {mismatch.turn}, {mismatch.what}.")
    return replay.referee, [ruling for ruling in derive(replay)[1] if not isinstance(ruling, ev.Trial)]
