"""The arms of a study: every combination of its axes, from every start."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from harness.emulator.rom import default_rom, load_rom
from harness.errors import InputError
from harness.record.arms import Conditions, arm_key
from harness.record.events import Forked
from harness.record.header import Header, Setup
from harness.record.locate import LOGS, find_moment, run_folders, slug
from harness.record.run import EVENTS, Run
from harness.session import fork_memory
from harness.session.options import Options
from harness.session.settings import spelled
from harness.session.setups import choose_setup
from harness.session.starts import Start, moment_of, power_on
from harness.sweeps.study import Study


@dataclass(frozen=True)
class PlannedArm:
    """`options` are those of the single command that plays a run of it, but for the seed and the folder."""

    name: str
    conditions: Conditions
    setup: Setup
    options: Options
    start: Start


def choose_arms(study: Study) -> list[PlannedArm]:
    """A setup owes nothing to a parent run, and one that is given twice is one arm."""
    starts = list(_starts(study))
    arms: dict[str, PlannedArm] = {}
    for start_name, rom, start in starts:
        for combination in study.combinations():
            # A memory that is kept stays under the rule that it was written for, unless another is named.
            kept_rule = str(start.parent.path) if study.options.keep_memory and start.parent else "new"
            options = replace(combination, rule=combination.rule or kept_rule, rom=rom)
            setup = choose_setup(options)
            for chosen in _memories(study, options):
                fork = fork_memory.forked(start.state, setup, chosen) if start.state else None
                conditions = conditions_of(start.header(setup, None), fork)
                parts = _name(study, chosen, setup, start_name if len(starts) > 1 else "", conditions)
                name = "-".join(filter(None, map(slug, parts))).lower()
                arm = arms.setdefault(str(conditions), PlannedArm(name, conditions, setup, chosen, start))
                if arm.options.notebook != chosen.notebook:
                    raise InputError(
                        f"Two notebooks have one name, prompt and set of tools ({setup.rule_name}), "
                        "so their runs could not be told apart. Rename a class."
                    )
    return list(arms.values())


def conditions_of(header: Header, fork: Forked | None) -> Conditions:
    """An arm as `compare` knows it, and what else a sweep must not mix: its start, and whose server plays."""
    parent = header.lineage[-1] if header.lineage else None
    addresses = ("yours" if each.own_address else "the provider's" for each in header.setup.models)
    return arm_key(header) | {
        "address": " and ".join(addresses),
        "save": header.save[:16] if header.save else "none",
        "start": f"turn {parent.turn} of run {parent.id[:16]}" if parent else "power-on",
        "memory": _memory(fork),
    }


def _memory(fork: Forked | None) -> str:
    if fork and fork.planted:
        return f"planted: {fork.planted}"
    if fork and fork.struck:
        return f"struck: {' / '.join(fork.struck)}"
    return "kept" if fork and (fork.notes != "" or fork.handoff) else "blank"


def _name(study: Study, options: Options, setup: Setup, start: str, conditions: Conditions) -> Iterator[str]:
    yield from (setup.model.name, setup.rule_name)
    for field in study.options.vary or ():
        if f"+{field}=" not in setup.rule_name:  # The label leaves out a value that the rule had anyway.
            yield spelled(field, (options.set or {})[field])
    yield start
    if len(study.axes["effort"]) > 1 and setup.model.effort:
        yield options.effort or ""
    if len(study.axes["sculptor"]) > 1 and setup.sculptor:
        yield options.sculptor or ""
    yield conditions["memory"].partition(":")[0].removeprefix("blank")


def _memories(study: Study, options: Options) -> list[Options]:
    """An edit opens a fresh window, so its control does too."""
    if not study.axes["start_from"]:
        return [options]
    if not options.keep_memory:
        return [replace(options, fresh_memory=True)]
    planted = [replace(options, plant=line) for line in study.axes["plant"]]
    struck = [replace(options, strike=text) for text in study.axes["strike"]]
    return [replace(options, fresh_window=True), *planted, *struck]


def _starts(study: Study) -> Iterator[tuple[str, str | None, Start]]:
    """Each with a name, and what --rom would be given. With --from, that only says where a game is."""
    roms = study.axes["rom"]
    moments = study.axes["start_from"]
    if not moments:
        for rom in roms or [default_rom(*study.player_names)]:
            yield Path(rom).stem, rom, power_on(replace(study.options, rom=rom))
    for parent, turn in map(_find_moment, moments):
        own = [name for name in roms if load_rom(name).info.sha256 == parent.header.rom.sha256]
        rom = next(iter(own or roms), None)
        start = moment_of(parent, turn, replace(study.options, rom=rom))
        yield f"from-{parent.header.id[:6]}-{turn}", rom, start


def _find_moment(moment: str) -> tuple[Run, int]:
    """`latest` passes over the forks that sweeps have made, so that the same command finds the same run."""
    name, at, turn = moment.partition("@")
    if name == "latest":
        folders = [
            folder
            for folder in run_folders()
            if (folder / EVENTS).exists() and (folder.parent == LOGS or not Run(folder).header.lineage)
        ]
        if folders:
            moment = f"{max(folders, key=lambda folder: (folder / EVENTS).stat().st_mtime_ns)}{at}{turn}"
    return find_moment(moment)
