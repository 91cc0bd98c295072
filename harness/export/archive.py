"""Runs in a zip file, for someone else to unpack and replay."""

import zipfile
from collections.abc import Callable
from pathlib import Path

from harness.record import events as ev
from harness.record.run import EVENTS, HEADER, SUFFIXES, Run, Store


def write_zip(runs: dict[str, Run], path: Path, advance: Callable[[], None]) -> None:
    """`runs` are by the folder that each is to unpack into."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for folder, run in runs.items():
            _pack(archive, folder, run, advance)


def _pack(archive: zipfile.ZipFile, folder: str, run: Run, advance: Callable[[], None]) -> None:
    """Only what the record names is packed, so a file that merely lies in the folder stays behind."""
    header = run.header
    length = 0
    packed: set[tuple[Store, str]] = set()

    def add(store: Store, name: str | None) -> None:
        if name and (store, name) not in packed:
            packed.add((store, name))
            data = run.png(name) if store == "frames" else run.stored(store, name)
            archive.writestr(_entry(f"{folder}/{store}/{name}{SUFFIXES[store]}"), data)

    archive.writestr(_entry(f"{folder}/{HEADER}"), (run.path / HEADER).read_bytes())
    add("game", header.save)
    add("game", header.rom.sha256[:32] if header.rom.bundled else None)
    for event, end in run.read():
        length = end
        match event:
            case ev.Played():
                add("frames", event.frame)
                add("frames", event.next_frame)
                advance()
            case ev.Scene():
                add("frames", event.frame)
            case ev.Checkpoint():
                add("checkpoints", event.state)
            case ev.Hooked():
                for piece in event.pieces:
                    add("checkpoints", piece)
            case ev.Call(sent=ev.Sent() as sent):
                add("texts", sent.text)
    # A run in progress has grown meanwhile, and its later lines name files that were not packed.
    with (run.path / EVENTS).open("rb") as log:
        archive.writestr(_entry(f"{folder}/{EVENTS}"), log.read(length))


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
    entry.external_attr = 0o100644 << 16
    return entry
