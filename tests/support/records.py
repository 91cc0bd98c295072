"""Looking into run folders, and tampering with them."""

import hashlib
import json

from harness.record.events import Call, Played
from harness.record.run import Run


def events(run, kind):
    return [event for event in Run(run).events if isinstance(event, kind)]


def course(run):
    """All that must be equal in two runs that went the same way: every request and every screenshot."""
    return [
        (event.turn, event.role, event.sent.body)
        if isinstance(event, Call)
        else (event.turn, event.frame, event.buttons, event.frames, event.next_frame)
        for event in events(run, Call | Played)
    ]


def contents(folder):
    """A hash of each file, to show that a folder was left as it was."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def edit_event(run, kind, turn, change):
    """Apply `change` to the first event of that kind and turn. Returns its line number."""
    log = run / "events.jsonl"
    lines = log.read_bytes().splitlines(keepends=True)
    for index, line in enumerate(lines):
        event = json.loads(line)
        if (event["type"], event["turn"]) == (kind, turn):
            change(event)
            lines[index] = json.dumps(event, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
            log.write_bytes(b"".join(lines))
            return index + 1
    raise AssertionError(f"{run} has no {kind} event at turn {turn}")


def edit_header(run, change):
    header = json.loads((run / "run.json").read_bytes())
    change(header)
    (run / "run.json").write_text(json.dumps(header), encoding="utf-8")
