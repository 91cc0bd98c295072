"""Unpacking the runs in a stranger's zip, within limits, and as plain files in one folder."""

import shutil
import stat
import zipfile
from pathlib import Path, PurePosixPath

from harness.emulator.zips import ZIP_ERRORS, refuse_odd_packing
from harness.errors import InputError
from harness.record.locate import hint_for
from harness.record.run import EVENTS, HEADER, SUFFIXES

MAX_ENTRIES = 100_000
MAX_UNPACKED_BYTES = 1 << 30


def unpack_runs(path: Path, folder: Path) -> list[Path]:
    """The runs' folders. A file that is no part of a run stays in the zip."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.{hint_for(str(path))}")
    try:
        with zipfile.ZipFile(path) as archive:
            entries = _files(archive)
            runs = {name.parent for name in entries if name.name in (HEADER, EVENTS)}
            for name, entry in entries.items():
                if name.parent in runs or (name.parent.name in SUFFIXES and name.parent.parent in runs):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(entry) as packed, (folder / name).open("xb") as file:
                        shutil.copyfileobj(packed, file)
    except ZIP_ERRORS as error:
        raise InputError(f"Cannot unpack {path}, which is damaged or no zip of runs: {error}") from error
    return [folder / run for run in sorted(runs)]


def _files(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    if len(entries) > MAX_ENTRIES or sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise ValueError(f"it is over the limit of {MAX_ENTRIES:,} files or {MAX_UNPACKED_BYTES:,} bytes.")
    files: dict[PurePosixPath, zipfile.ZipInfo] = {}
    for entry in entries:
        refuse_odd_packing(entry)
        name = PurePosixPath(entry.filename)
        leaves = name.is_absolute() or ".." in name.parts or any(each in entry.filename for each in "\\:")
        if leaves or stat.S_ISLNK(entry.external_attr >> 16):
            raise ValueError(f"{entry.filename} leads outside it.")
        # Another program could unpack the twin that was not checked.
        if files.setdefault(name, entry) is not entry:
            raise ValueError(f"it holds {name} twice.")
    return files
