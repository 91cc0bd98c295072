from typing import Annotated, Literal

import typer

from harness.cli.options import new_app
from harness.export.rows import rows
from harness.record.locate import find_runs
from harness.terminal import show_json

app = new_app()


@app.command()
def export(
    names: Annotated[list[str], typer.Argument(metavar="RUN...", help="Runs, or a sweep.")],
    kind: Annotated[Literal["jsonl"], typer.Option("--format")],
) -> None:
    """Write runs as data."""
    for run in find_runs(names):
        for row in rows(run, run.name):
            show_json(row, indent=0)
