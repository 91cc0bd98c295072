"""From what a user types (a folder, a name under logs/, `latest`, RUN@TURN) to a run."""

import re
import time
from pathlib import Path

from harness.common.files import suggestion
from harness.errors import InputError
from harness.record.run import EVENTS, HEADER, Run

LOGS = Path("logs")


def is_run(folder: Path) -> bool:
    return (folder / HEADER).exists()


def refuse_inside_a_run(path: Path) -> None:
    for place in (path.resolve(), *path.resolve().parents):
        if is_run(place) and (place / EVENTS).exists():
            raise InputError(f"{path} is inside the run {place.name}. Choose a place outside the runs.")


def run_folders(root: Path = LOGS) -> list[Path]:
    """`root` if it is a run. Otherwise its runs, and those one level further down, as a sweep's are."""
    if is_run(root):
        return [root]
    found: list[Path] = []
    for folder in _visible_folders(root):
        found += [folder] if is_run(folder) else filter(is_run, _visible_folders(folder))
    return found


def _visible_folders(root: Path) -> list[Path]:
    entries = sorted(root.iterdir()) if root.is_dir() else []
    return [entry for entry in entries if not entry.name.startswith(".") and entry.is_dir()]


def find_folder(name: str) -> Path:
    """The folder of a run or a sweep."""
    for folder in (Path(name), LOGS / name):
        if name and folder.is_dir():
            return folder
    if Path(name).is_file() or (LOGS / name).is_file():
        advice = "Unpack it first." if name.lower().endswith(".zip") else "Give the folder."
        raise InputError(f"{name} is a file, and a run is a folder. {advice}")
    if re.search(r".@\d+\Z", name):
        raise InputError(
            f"This command takes a run, not a moment such as {name}. `fork` goes on from a moment."
        )
    if name != "latest":
        raise InputError(f"There is no run {name!r}, here or under {LOGS}/.{hint_for(name)}")
    logs = [folder / EVENTS for folder in run_folders() if (folder / EVENTS).exists()]
    if not logs:
        raise InputError(f"There are no runs under {LOGS}/ yet.")
    return max(logs, key=lambda log: log.stat().st_mtime_ns).parent


def hint_for(name: str) -> str:
    """A sentence to append to the error that `name` does not exist, or nothing."""
    if "examples" in Path(name).parts and not (LOGS / "examples").exists():
        return " Unpack the examples with `harness examples`."
    if "*" in name and not Path(name).is_relative_to(LOGS):
        return f" A shell expands * only in a whole path, such as {LOGS / name}."
    runs = run_folders()
    places = {*runs, *(run.parent for run in runs), *LOGS.glob("*/*.zip")} - {LOGS}
    return suggestion(name, (place.relative_to(LOGS).as_posix() for place in places))


def find_run(name: str | Path) -> Run:
    folder = find_folder(str(name))
    if not is_run(folder) and (inside := run_folders(folder)):
        raise InputError(f"{folder} is a folder of runs, and this command takes one, such as {inside[0]}.")
    return Run(folder)


def find_runs(names: list[str]) -> list[Run]:
    """Each name is a run, or a folder of runs such as a sweep. A run named twice is listed once."""
    folders: dict[Path, Path] = {}
    for name in names:
        folder = find_folder(name)
        for found in run_folders(folder) or [folder]:
            folders.setdefault(found.resolve(), found)
    return [Run(folder) for folder in folders.values()]


def find_run_or_moment(name: str) -> tuple[Run, int | None]:
    """RUN@TURN, or RUN and no turn. Turn 0 is the moment before the first."""
    stem, at, turn = name.rpartition("@")
    if not at or Path(name).is_dir() or (LOGS / name).is_dir():
        return find_run(name), None
    run = find_run(stem)
    if not re.fullmatch(r"[0-9]{1,10}", turn) or int(turn) > run.totals.turns:
        raise InputError(f"{run.name} has no turn {turn!r}: it has played {run.totals.turns} turns.")
    return run, int(turn)


def find_moment(name: str) -> tuple[Run, int]:
    """RUN alone stands for its last turn."""
    run, turn = find_run_or_moment(name)
    return run, run.totals.turns if turn is None else turn


def new_folder(*labels: str) -> Path:
    """Make an empty folder under logs/, named by the time and `labels`. No other process gets the same."""
    stem = "-".join([time.strftime("%Y%m%d-%H%M%S"), *map(slug, labels)])
    folder, copies = LOGS / stem, 1
    while True:
        try:
            folder.mkdir(parents=True)
            return folder
        except OSError as error:
            if not folder.exists():
                raise InputError(f"Cannot create {folder}: {error.strerror}.") from error
        copies += 1
        folder = LOGS / f"{stem}-{copies}"


def slug(label: str) -> str:
    return re.sub(r"[^\w.]+", "-", label).strip("-.")[:48]
