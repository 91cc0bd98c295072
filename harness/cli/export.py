import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer

from harness.cli.options import Json
from harness.common.progress import Bars
from harness.common.terminal import say, show, show_json
from harness.errors import InputError
from harness.export.destination import choose_path, draft_of
from harness.export.spreadsheet import write_csv
from harness.export.tables import Per, table_of
from harness.record.events import Played
from harness.record.locate import find_folder, find_runs
from harness.record.run import Run
from harness.viewer.names import distinct_names, new_key, new_keys

Format = Literal["jsonl", "csv", "html", "zip", "mp4", "gif"]


def export(
    names: Annotated[list[str], typer.Argument(metavar="RUN...|SWEEP", help="Runs, or folders of runs.")],
    kind: Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to write.")],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="Default: standard output for jsonl and csv, else a new name here."
        ),
    ] = None,
    per: Annotated[Per, typer.Option(help="jsonl and csv: a row for each turn, or for each run.")] = "turn",
    thoughts: Annotated[bool, typer.Option("--thoughts", help="Video: show what the model said.")] = False,
    turns: Annotated[str | None, typer.Option(metavar="FIRST-LAST", help="Video: only these turns.")] = None,
    every: Annotated[int | None, typer.Option(min=1, metavar="N", help="Video: every Nth turn.")] = None,
    fps: Annotated[
        float | None,
        typer.Option(metavar="N", help="Video: turns a second. Default: 10, or 1 with thoughts."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write runs as data (jsonl, csv), the viewer as a folder (html), an archive to replay (zip), or a
    timelapse (mp4, gif). An export never replaces a file."""
    if kind not in ("mp4", "gif") and (thoughts or (turns, every, fps) != (None, None, None)):
        raise InputError("--thoughts, --turns, --every and --fps are for mp4 and gif.")
    if kind not in ("jsonl", "csv") and (per != "turn" or str(out) == "-"):
        raise InputError("--per and --out - are for jsonl and csv.")
    found = find_runs(names)
    runs = dict(zip(distinct_names([run.path for run in found]), found, strict=True))
    if kind in ("jsonl", "csv") and (out is None or str(out) == "-"):
        table = table_of(found, per, os.cpu_count() or 1)
        if kind == "csv":
            write_csv(table, sys.stdout.buffer)
        else:
            for record in table.records:
                show_json(record, indent=0)
        return
    roots = [find_folder(name) for name in names]
    stem = new_key(roots[0].resolve().name, ()) if len(roots) == 1 else "runs"
    is_folder = kind == "html" or (kind in ("mp4", "gif") and len(runs) > 1)
    path = choose_path(out, f"{stem}-{kind}", "") if is_folder else choose_path(out, stem, f".{kind}")
    with draft_of(path, folder=is_folder) as draft, Bars() as bars:
        match kind:
            case "jsonl" | "csv":
                table = table_of(found, per, os.cpu_count() or 1)
                with draft.open("wb") as data:
                    if kind == "csv":
                        write_csv(table, data)
                    else:
                        data.writelines(msgspec.json.encode(record) + b"\n" for record in table.records)
            case "html":
                from harness.export.site import Site
                from harness.viewer.library import Library

                Site(draft, bars.counter).write(Library(roots))
            case "zip":
                from harness.export.archive import write_zip

                # Several runs unpack into one folder, which `compare` and `view` take whole.
                prefix = f"{stem}/" if len(runs) > 1 else ""
                folders = {prefix + key: run for key, run in zip(new_keys(runs), found, strict=True)}
                write_zip(folders, draft, bars.counter("Packing", sum(run.totals.turns for run in found)))
            case "mp4" | "gif":
                from harness.export.video import write_video

                fps = (1 if thoughts else 10) if fps is None else fps
                if not 0.1 <= fps <= 50:  # Browsers slow down a gif that is any faster.
                    raise InputError("--fps must be from 0.1 to 50.")
                files = [draft / f"{key}.{kind}" for key in new_keys(runs)] if is_folder else [draft]
                chosen = [_choose_turns(run, turns or "-", every or 1) for run in found]
                advance = bars.counter("Encoding", sum(map(len, chosen)))
                for run, file, shown in zip(found, files, chosen, strict=True):
                    write_video(run, file, kind, turns=shown, fps=fps, thoughts=thoughts, advance=advance)
    if kind == "zip" and roots != [found[0].path] and all(run.header.has_trials for run in found):
        _say_if_unscored(found)
    written = path / "index.html" if kind == "html" else path
    if as_json:
        show_json({"path": str(written), "runs": list(runs)})
    else:
        show(written)


def _say_if_unscored(runs: list[Run]) -> None:
    """A zip is how a result of the benchmark is published."""
    from harness.suite.admission import by_cell
    from harness.suite.result import first_gap

    with suppress(InputError):  # Other runs are no result.
        if gap := first_gap(by_cell(runs)):
            say(f"This result of the benchmark has no score, and `bench --check` will refuse it. {gap}")
            say("The command that played it finishes what is missing.")


def _choose_turns(run: Run, wanted: str, every: int) -> range:
    span = re.fullmatch(r"([0-9]{0,10})-([0-9]{0,10})", wanted.replace(" ", ""))
    if not span:
        raise InputError(f"--turns takes a range such as 100-250, 100- or -250, not {wanted!r}.")
    played = run.totals.turns
    turns = range(max(1, int(span[1] or 1)), min(played, int(span[2] or played)) + 1, every)
    if not turns:
        raise InputError(f"There are no such turns: {run.name} has played {played:,}.")
    if not any(isinstance(each, Played) and each.frame and each.turn in turns for each, _ in run.read()):
        raise InputError(f"{run.name} has no screenshots to make a video of.")
    return turns
