"""Runs that earlier releases stored. They must never be written again."""

import shutil
import zipfile
from pathlib import Path

STORED = Path(__file__).parents[1] / "stored_runs"
# Release 0.2.0 wrote these. Its custom notebook is in format-2-notebook.txt.
FORMAT_2 = STORED / "format-2.zip"


def stored_names():
    with zipfile.ZipFile(FORMAT_2) as archive:
        zipped = [f"format-2/{name}" for name in archive.namelist()]
    loose = [path.relative_to(STORED).as_posix() for path in STORED.glob("**/run.json")]
    return sorted(name.removesuffix("/run.json") for name in loose + zipped if name.endswith("/run.json"))


def copy_of(name):
    """A stored run or sweep, in the working folder, with any file that lies beside it."""
    if not name.startswith("format-2/"):
        return Path(shutil.copytree(STORED / name, "stored"))
    name = name.removeprefix("format-2/")
    with zipfile.ZipFile(FORMAT_2) as archive:
        own = (f"{name}/", f"{name}.")
        archive.extractall(members=[each for each in archive.namelist() if each.startswith(own)])
    return Path(name)


def first_examples(folder):
    """A frontier model's runs of Clerk's first edition and of Courier."""
    with zipfile.ZipFile(STORED / "first-examples.zip") as archive:
        archive.extractall(folder)
    return folder
