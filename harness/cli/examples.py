import shlex
import tarfile
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.runs import runs
from harness.common.terminal import say
from harness.export.archive import write_zip
from harness.export.destination import draft_of
from harness.record.locate import LOGS
from harness.record.run import Run

_RESULT = "benchmark.zip"


def examples(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to create.")] = LOGS / "examples",
) -> None:
    """Unpack runs of Clerk and Courier by a frontier model, which had a new conversation for each window.

    Its result on the benchmark comes with them, as a zip to check.
    """
    if not out.exists():
        with draft_of(out, folder=True) as draft:
            _unpack(draft)
    runs(str(out))
    folder = shlex.quote(str(out))
    if not (out / _RESULT).exists():
        say(f"{folder} was there already, and does not hold this release's examples. Choose another --out.")
        return
    say("courier-old and courier-new were played from Python, and the rest through `harness turn`.")
    say(f"To read them: harness view {folder}")
    say(f"To compare two designs: harness compare {folder}/clerk-*-500-seed9001")
    say(f"To check the model's score: harness bench --check {folder}/{_RESULT}")


def _unpack(folder: Path) -> None:
    """Runs of one seed show the same screens, which a tar compresses together and a zip cannot."""
    with (files("harness") / "examples.tar.xz").open("rb") as file, tarfile.open(fileobj=file) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python has it from 3.11.4 on.
        archive.extractall(folder)
    result = {f"benchmark/{run.name}": Run(run) for run in sorted(folder.glob("clerk-new-*"))}
    write_zip(result, folder / _RESULT, lambda: None)
