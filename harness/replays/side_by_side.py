"""Writing the two sides of a failed replay where a person can compare them."""

import difflib
import tempfile
from pathlib import Path

from harness.emulator.screenshots import read_png, sheet_of
from harness.replays.proof import Mismatch


def write_side_by_side(mismatch: Mismatch, out: Path | None) -> str | None:
    """Write each side, and both together. Returns the file to open first, if there is anything to show."""
    sides = {"recorded": mismatch.recorded, "replayed": mismatch.replayed}
    if all(side is None for side in sides.values()):
        return None
    if pngs := {name: side for name, side in sides.items() if isinstance(side, bytes)}:
        sheet = sheet_of({name: read_png(png) for name, png in pngs.items()}, len(pngs))
        files = {"side-by-side.png": sheet} | {f"{name}.png": png for name, png in pngs.items()}
    else:
        texts = {name: str(side or "") for name, side in sides.items()}
        recorded, replayed = map(str.splitlines, texts.values())
        page = difflib.HtmlDiff(wrapcolumn=80).make_file(recorded, replayed, "recorded", "replayed")
        files = {"side-by-side.html": page.encode()}
        files |= {f"{name}.txt": text.encode() for name, text in texts.items()}
    folder = out or Path(tempfile.mkdtemp(prefix=f"replay-turn-{mismatch.turn}-"))
    folder.mkdir(parents=True, exist_ok=True)
    for name, contents in files.items():
        (folder / name).write_bytes(contents)
    return str(folder / next(iter(files)))
