import shlex
import zipfile
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.options import new_app
from harness.cli.runs import runs
from harness.common.terminal import say
from harness.export.destination import draft_of
from harness.record.locate import LOGS

app = new_app()


@app.command()
def examples(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to create.")] = LOGS / "examples",
) -> None:
    """Unpack runs of Courier and Clerk by a frontier model, which had a new conversation for each window."""
    if not out.exists():
        with (files("harness") / "examples.zip").open("rb") as file, draft_of(out, folder=True) as draft:
            zipfile.ZipFile(file).extractall(draft)
    runs(str(out))
    folder = shlex.quote(str(out))
    say("Clerk was played through `harness turn`, and Courier through Python under old-1 and new-1.")
    say(f"To read them: harness view {folder}\nTo compare: harness compare {folder}/clerk-*")
