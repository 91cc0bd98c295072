"""Turning a run of the earlier harness into a run that every reading command accepts."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from harness.common.paths import without_folders
from harness.emulator.interface import Console, RomInfo
from harness.errors import InputError
from harness.importer.entries import read_log, split_entries
from harness.importer.events import DISCARDED, PRESS_TOOL, Translation
from harness.importer.prices import logged_prices
from harness.importer.screenshots import console_shown, screenshot_files, store_screenshot
from harness.models.interface import ModelSettings, Prices, Usage
from harness.record.events import Call, Ended, Event, Handoff, Notes, Played, Remark, Scene, Totals
from harness.record.header import FORMAT, Header, Setup
from harness.record.locate import new_folder
from harness.record.run import HEADER
from harness.record.writer import Writer, create_run, new_id, versions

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
    if out and (out / HEADER).exists():
        raise InputError(f"{out} already holds a run, and an import replaces nothing. Choose another --out.")
    text, cut_lines = read_log(log)
    translation = Translation(split_entries(text, datetime.fromtimestamp(log.stat().st_mtime)))
    events = translation.events
    turns = translation.turn
    if not turns:
        raise InputError(
            f"{log} holds no turn of the earlier harness, whose entries look like "
            "`07-13 09:48:46 [press]  start a`."
        )
    cuts = _notice("The log is cut in mid-character at line", cut_lines)
    events += [Remark(turn=turns, at=events[-1].at, tag="cut", text=cut) for cut in cuts]
    calls = [event for event in events if isinstance(event, Call)]
    model, rule, game = map(without_folders, (model or _model_named(calls), rule, game))
    for call in calls:
        if call.reply.served_by == _PLACEHOLDER_MODEL:  # It would pass for a change of model.
            call.reply = replace(call.reply, served_by="")
    files = screenshot_files(log)
    console = console_shown(files) or _console_pressed(events)
    prices = logged_prices([call.reply for call in calls])
    settings = ModelSettings(name=model, provider="imported", model=model, prices=prices)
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
    if not files:
        return {}, ["There are no screenshots in a debug_frames folder beside the log."]
    paths = {turn: files[number] for number, turn in translation.screenshots.items() if number in files}
    with ThreadPoolExecutor(4) as pool:
        stored = pool.map(partial(store_screenshot, writer), paths.values())
        frames = {turn: frame for turn, frame in zip(paths, stored, strict=True) if frame}
    missing = [turn for turn in range(1, translation.turn + 1) if turn not in frames]
    unreadable = [path.name for turn, path in paths.items() if turn not in frames]
    unused = [path.name for number, path in files.items() if number not in translation.screenshots]
    return frames, [
        *_notice("Turns whose screenshot is missing or was overwritten after a restart:", missing),
        *_notice("Screenshots that cannot be read:", unreadable),
        *_notice("Screenshots that belong to no turn of the log:", unused),
    ]


def _notice(heading: str, items: list[int] | list[str]) -> list[str]:
    """None if there are no items."""
    more = f" and {len(items) - 3:,} more" if len(items) > 3 else ""
    return [f"{heading} {', '.join(map(str, items[:3]))}{more}."] if items else []


def _write_events(writer: Writer, events: list[Event], frames: dict[int, str]) -> Totals:
    totals = Totals()
    writer.append(Scene(turn=0, at=events[0].at, cause="boot", frame=frames.get(1)))
    for event in events:
        if isinstance(event, Played):
            event.frame = frames.get(event.turn)
            event.next_frame = frames.get(event.turn + 1)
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
    restarts = [remark.turn for remark in remarks if remark.tag == "state" and remark.turn]
    notices += _notice("Turns after which the harness was restarted:", restarts)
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
