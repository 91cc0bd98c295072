"""Turning a run of the earlier harness into a run that every reading command accepts."""

from collections import Counter
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from harness.common.paths import without_folders
from harness.emulator.interface import Console, RomInfo
from harness.errors import InputError
from harness.importer.entries import read_log, split_entries
from harness.importer.events import DISCARDED, PRESS_TOOL, Translation
from harness.importer.prices import logged_prices
from harness.importer.privacy import without_private_parts
from harness.importer.screenshots import console_shown, read_pictures, screenshot_files
from harness.models.interface import ModelSettings, Prices, Usage
from harness.record.events import Call, Ended, Event, Handoff, Notes, Played, Remark, Scene, Totals
from harness.record.header import FORMAT, Header, Setup
from harness.record.locate import new_folder
from harness.record.run import HEADER, MAX_LINE_BYTES
from harness.record.writer import Writer, create_run, new_id, versions

# In JSON a character takes up to six bytes, and notes are stored twice.
MAX_ENTRY_CHARS = MAX_LINE_BYTES // 64
UNKNOWN = "unknown"

# Early logs give this tag to every model.
_PLACEHOLDER_MODEL = "claude"


class Imported(Struct, kw_only=True):
    """What a log held. `cost_usd` is None unless every call has a price; `logged_cost_usd` sums the rest.

    That and `usage` cover the calls for which the log gives them, and are None if there are none.
    """

    run: str
    model: str
    turns: int
    presses: int
    buttons: int
    updates: int
    mean_chars: float
    final_chars: int
    handoffs: int
    discarded_replies: int
    seconds: float
    emulator_seconds: float
    screenshots: int
    usage: Usage | None
    calls_without_usage: int
    prices: Prices | None
    cost_usd: float | None
    logged_cost_usd: float | None
    notices: list[str]


def import_run(
    source: Path, out: Path | None = None, *, rule: str = UNKNOWN, model: str = "", game: str = UNKNOWN
) -> Imported:
    """`source` is the earlier run's folder or its log. It is only read."""
    log = _find_log(source)
    text, cut_lines = read_log(log)
    translation = _translate(log, text)
    events = translation.events
    cuts = [f"The log is cut in mid-character at line {_few(cut_lines)}."] if cut_lines else []
    events += [Remark(turn=translation.turn, at=events[-1].at, tag="cut", text=cut) for cut in cuts]
    calls = [event for event in events if isinstance(event, Call)]
    model, rule, game = map(without_folders, (model or _model_named(calls), rule, game))
    for call in calls:
        if call.reply.served_by == _PLACEHOLDER_MODEL:  # It would pass for a change of model.
            call.reply = replace(call.reply, served_by="")
    files = screenshot_files(log)
    console = console_shown(list(files.values())) or _console_pressed(events)
    settings = ModelSettings(name=model, provider="imported", model=model, prices=logged_prices(calls))
    header = Header(
        format=FORMAT,
        id=new_id(),
        created=events[0].at,
        setup=Setup(model=settings, rule_name=rule, rule=None, fingerprint=""),
        rom=RomInfo(name=game, sha256="", console=console),
        core=None,
        imported=True,
        versions=versions(),
    )
    out = out or new_folder(model, "imported")
    with create_run(out, header) as writer:
        frames, notices = _store_screenshots(writer, files, translation)
        totals = _write_events(writer, events, frames)
    return _summary(out, settings, translation, totals, frames, cuts + notices)


def _find_log(source: Path) -> Path:
    if (source / HEADER).exists():
        raise InputError(f"{source} is already a run of this harness, and needs no import.")
    log = source / "run.log" if source.is_dir() else source
    if not log.is_file():
        raise InputError(f"{source} has no run.log." if source.is_dir() else f"There is no file {source}.")
    return log


def _translate(log: Path, text: str) -> Translation:
    entries = split_entries(text, datetime.fromtimestamp(log.stat().st_mtime))
    if any(len(entry.text) > MAX_ENTRY_CHARS for entry in entries):
        raise InputError(f"{log} has an entry longer than the limit of {MAX_ENTRY_CHARS:,} characters.")
    translation = Translation(map(without_private_parts, entries))
    if not translation.turn:
        raise InputError(
            f"{log} holds no turn of the earlier harness, whose entries look like "
            "`07-13 09:48:46 [press]  start a`."
        )
    return translation


def _model_named(calls: list[Call]) -> str:
    names = Counter(call.reply.served_by for call in calls if call.reply.served_by)
    return max(names, key=lambda name: (name != _PLACEHOLDER_MODEL, names[name]), default=UNKNOWN)


def _console_pressed(events: list[Event]) -> Console:
    """The log does not name its console, and only the Advance has shoulder buttons."""
    pressed = {button for event in events if isinstance(event, Played) for button in event.buttons}
    return "gba" if pressed & {"l", "r"} else "gb"


def _store_screenshots(
    writer: Writer, files: dict[int, Path], translation: Translation
) -> tuple[dict[int, str], list[str]]:
    """The frame of each turn that has one, and what the user should know of the rest."""
    frames, unreadable = {}, []
    paths = {turn: files[number] for number, turn in translation.screenshots.items() if number in files}
    for turn, picture in zip(paths, read_pictures(list(paths.values())), strict=True):
        if picture is None:
            unreadable.append(paths[turn].name)
            continue
        frames[turn] = picture.frame
        if not writer.has_frame(picture.frame):
            writer.store_frame(picture.frame, picture.png)
    missing = [turn for turn in range(1, translation.turn + 1) if turn not in frames]
    unused = [path.name for number, path in files.items() if number not in translation.screenshots]
    notices = []
    if not files:
        notices.append("There are no screenshots in a debug_frames folder beside the log.")
    elif missing:
        notices.append(
            f"Turns whose screenshot is missing or was overwritten after a restart: {_few(missing)}."
        )
    if unreadable:
        notices.append(f"Screenshots that cannot be read: {_few(unreadable)}.")
    if unused:
        notices.append(f"Screenshots that belong to no turn of the log: {_few(unused)}.")
    return frames, notices


def _few(items: list[int] | list[str]) -> str:
    more = f" and {len(items) - 3:,} more" if len(items) > 3 else ""
    return ", ".join(map(str, items[:3])) + more


def _write_events(writer: Writer, events: list[Event], frames: dict[int, str]) -> Totals:
    totals = Totals()
    writer.append(Scene(turn=0, at=events[0].at, cause="boot", frame=frames.get(1)))
    for event in events:
        if isinstance(event, Played):
            event.frame, event.next_frame = frames.get(event.turn), frames.get(event.turn + 1)
        totals.count(event)
        writer.append(event)
    last = max(event.at for event in events)
    writer.append(Ended(turn=totals.turns, at=last, outcome="imported", totals=totals))
    return totals


def _summary(
    out: Path,
    model: ModelSettings,
    translation: Translation,
    totals: Totals,
    frames: dict[int, str],
    notices: list[str],
) -> Imported:
    events = translation.events
    replies = [event.reply for event in events if isinstance(event, Call)]
    sizes = [len(event.text) for event in events if isinstance(event, Notes) and event.by == "player"]
    remarks = [event for event in events if isinstance(event, Remark)]
    costs = [reply.cost_usd for reply in replies if reply.cost_usd is not None]
    if unmetered := sum(reply.usage is None for reply in replies):
        notices.append(
            f"{unmetered:,} of {len(replies):,} calls have no usage entry, so their tokens are unknown."
        )
    if restarts := [remark.turn for remark in remarks if remark.tag == "state" and remark.turn]:
        notices.append(f"Turns after which the harness was restarted: {_few(restarts)}.")
    if remarks:
        tags = ", ".join(f"{count:,} {tag}" for tag, count in Counter(r.tag for r in remarks).items())
        notices.append(f"Entries kept as remarks: {tags}.")
    return Imported(
        run=str(out),
        model=model.name,
        turns=totals.turns,
        presses=sum(call.name == PRESS_TOOL for reply in replies for call in reply.calls),
        buttons=sum(len(event.buttons) for event in events if isinstance(event, Played)),
        updates=len(sizes),
        mean_chars=sum(sizes) / max(1, len(sizes)),
        final_chars=sizes[-1] if sizes else 0,
        handoffs=sum(isinstance(event, Handoff) for event in events),
        discarded_replies=sum(remark.text.startswith(DISCARDED) for remark in remarks),
        seconds=max(event.at for event in events) - events[0].at,
        emulator_seconds=translation.emulator_seconds,
        screenshots=sum(turn <= totals.turns for turn in frames),
        usage=totals.player.usage if unmetered < len(replies) else None,
        calls_without_usage=unmetered,
        prices=model.prices,
        cost_usd=totals.player.cost_usd,
        logged_cost_usd=sum(costs) if costs else None,
        notices=notices,
    )
