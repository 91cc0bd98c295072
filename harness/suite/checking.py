"""Checking a published result: it is whole, it is of the suite, and the installed game plays as it says."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from harness.common.progress import Bars
from harness.errors import HarnessError, InputError
from harness.record.locate import LOGS, find_folder, run_folders
from harness.record.run import Run
from harness.record.unpacking import unpack_runs
from harness.replays.proof import Replay
from harness.replays.rescore import false_ruling
from harness.session.options import Options
from harness.suite import definition as suite
from harness.suite.admission import by_cell
from harness.suite.result import Result, first_gap, score, seeds_of


def check_result(path: Path) -> Result:
    """`path` is a zip or a folder. Whatever is wrong with it raises."""
    if not path.exists() and (LOGS / path).is_file():
        path = LOGS / path
    if not path.is_file() and path.suffix.lower() != ".zip":
        return _check(run_folders(find_folder(str(path))), path)
    with TemporaryDirectory(prefix="harness-check-") as unpacked:
        try:
            return _check(unpack_runs(path, Path(unpacked)), path)
        except HarnessError as error:
            raise type(error)(str(error).replace(f"{unpacked}{os.sep}", "")) from error


def _check(folders: list[Path], path: Path) -> Result:
    runs = [Run(folder) for folder in folders]
    if not (cells := by_cell(runs)):
        raise InputError(f"{path} holds no runs.")
    if gap := first_gap(cells):
        raise InputError(f"{path} is incomplete. {gap}")
    with Bars() as bars, ThreadPoolExecutor(os.cpu_count()) as pool:
        advance = bars.counter("Runs replayed", len(runs))
        for _ in pool.map(_replay, runs):
            advance()
    result = score(cells, runs[0].header.setup, seeds_of(cells), str(path))
    for name, why in result.unfinished.items():
        raise InputError(f"{path} is incomplete. The run of {name}: {why}")
    return replace(result, checked=True)


def _replay(run: Run) -> None:
    """With one emulator, no checkpoint is loaded before the game has been seen to reach it."""
    run.stored("game", suite.GAME_SHA256[:32])
    replay = Replay(run, Options(rom=suite.GAME))
    if mismatch := replay.check(jobs=1) or false_ruling(replay):
        raise HarnessError(f"{run.name} was altered or damaged: at turn {mismatch.turn}, {mismatch.what}.")
