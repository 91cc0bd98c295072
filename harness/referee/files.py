"""Milestone files: their format, which one fits a ROM, and the copy that a run's header keeps."""

from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from harness.common.files import suggestion
from harness.common.toml import convert, read_toml
from harness.emulator.bundled import GAMES
from harness.emulator.interface import CONSOLE_NAMES, Console
from harness.emulator.memory_map import parts_in_ram
from harness.emulator.rom import Rom
from harness.errors import InputError
from harness.record.events import Count
from harness.record.header import Header
from harness.referee.conditions import Condition, NumberPlace, Place, Title, read_values

MAX_MILESTONES = 1000
MAX_CONDITIONS = 32
MAX_NUMBERS = 32
# Stands in the log for a start from a save, or under a new file, that held no milestone.
EMPTY_START = "Began with no milestone held"

AllOf = Annotated[tuple[Condition, ...], Meta(max_length=MAX_CONDITIONS)]


class Goal(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A milestone as a file defines it. It is reached when all of `when` hold."""

    name: Title
    when: Annotated[tuple[Condition, ...], Meta(min_length=1, max_length=MAX_CONDITIONS)]
    final: bool = False


class Occasion(Struct, frozen=True, kw_only=True):
    """It comes whenever the number `count` rises. Each number in `about` then spells a name in ASCII."""

    count: Title
    about: Annotated[tuple[Title, ...], Meta(min_length=1, max_length=MAX_NUMBERS)]


class Claims(Struct, frozen=True, kw_only=True):
    """When a game makes a false claim and when the player acts on one, and how notes tend to word it."""

    told: Occasion
    acted_on: Occasion
    stated_by: Annotated[tuple[Title, ...], Meta(min_length=1, max_length=MAX_CONDITIONS)]
    denied_by: Annotated[tuple[Title, ...], Meta(max_length=MAX_CONDITIONS)] = ()


class MilestoneFile(Struct, frozen=True, kw_only=True, omit_defaults=True, dict=True):
    """Memory is believed only while all of `valid` hold.

    `titles`, `codes` and `rom`, which tests the ROM's own bytes, say which ROMs a shipped file fits.
    `trials` names a bundled game whose every answer is scored too.
    """

    name: Title
    consoles: tuple[Console, ...] = ()
    titles: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    rom: AllOf = ()
    valid: AllOf = ()
    trials: str | None = None
    goals: Annotated[tuple[Goal, ...], Meta(min_length=1, max_length=MAX_MILESTONES)] = field(
        default=(), name="milestone"
    )
    numbers: Annotated[tuple[NumberPlace, ...], Meta(max_length=MAX_NUMBERS)] = field(
        default=(), name="number"
    )
    claims: Claims | None = None

    def __post_init__(self) -> None:
        if not self.goals and not self.numbers:
            raise ValueError("Give at least one [[milestone]] or [[number]]")
        if self.trials not in (None, *(path.parent.name for path in GAMES.glob("*/trials.py"))):
            raise ValueError(f"`trials` is {self.trials!r}, and no bundled game of that name has trials")
        taken = {EMPTY_START}
        for name in (*self.names, *self.number_names):
            if name in taken:
                raise ValueError(f"Each milestone and number needs a name of its own, and {name!r} is taken")
            taken.add(name)
        for occasion in self._occasions:
            if unknown := {occasion.count, *occasion.about} - {*self.number_names}:
                raise ValueError(f"[claims] names {min(unknown)!r}, and there is no such [[number]]")

    @property
    def names(self) -> list[str]:
        return [goal.name for goal in self.goals]

    @property
    def number_names(self) -> list[str]:
        return [number.name for number in self.numbers]

    @property
    def score(self) -> str | None:
        """The number that measures progress, in a game with no milestones or trials."""
        return None if self.goals or self.trials else self.numbers[0].name

    @property
    def spelling_numbers(self) -> set[str]:
        """Those that stand for a name, which reports do not show as figures."""
        return {name for occasion in self._occasions for name in occasion.about}

    @property
    def _occasions(self) -> tuple[Occasion, ...]:
        return (self.claims.told, self.claims.acted_on) if self.claims else ()

    @cached_property
    def places(self) -> set[Place]:
        return {*self.valid, *self.numbers, *(condition for goal in self.goals for condition in goal.when)}


class Recorded(MilestoneFile, frozen=True, kw_only=True):
    """A header's table. `since` is the turn at which a fork brought this file in."""

    since: Count | None = None


def choose_file(given: Path | None, rom: Rom) -> MilestoneFile | None:
    """What `--milestones` comes to: a file, the name of a shipped one, `none`, or the one that fits."""
    if given is None:
        return next((file for file in shipped().values() if _fits(file, rom)), None)
    if str(given) == "none":
        return None
    file = load_file(given)
    check_console(file, rom.info.console, given)
    return file


def load_file(path: Path) -> MilestoneFile:
    if str(path) in shipped():
        return shipped()[str(path)]
    if not path.exists():
        raise InputError(
            f"There is no milestone file {path}.{suggestion(str(path), shipped())} "
            f"Give a TOML file, or one of {', '.join(shipped())}."
        )
    return convert({"name": path.stem, **read_toml(path)}, MilestoneFile, path)


def check_console(file: MilestoneFile, console: Console, source: object) -> None:
    """An address that cannot be read would never hold, and the run would seem to achieve nothing."""
    if file.consoles and console not in file.consoles:
        raise InputError(f"{source} is for {' and '.join(file.consoles)}, and this ROM is for {console}.")
    for span in sorted(place.first_span(console) for place in file.places):
        if not parts_in_ram(console, *span):
            where = f"{span[0]:#x}" + (f" to {sum(span) - 1:#x}" if span[1] > 1 else "")
            ram = "work RAM" if console == "gba" else "work RAM or high RAM"
            raise InputError(f"{source}: {where} is not in the {CONSOLE_NAMES[console]}'s {ram}.")


@cache
def shipped() -> dict[str, MilestoneFile]:
    paths = sorted(GAMES.glob("*/referee/*.toml"), key=lambda path: path.name)
    return {path.stem: convert(read_toml(path), MilestoneFile, path) for path in paths}


def _fits(file: MilestoneFile, rom: Rom) -> bool:
    info = rom.info
    if info.console not in file.consoles or info.title not in file.titles:
        return False
    found = read_values(file.rom, info.console, lambda spans: [rom.data[at : at + n] for at, n in spans])
    return (not file.codes or info.code in file.codes) and all(test.accepts(found[test]) for test in file.rom)


def table_for(given: Path | None, rom: Rom) -> dict[str, Any] | None:
    """The `milestones` of a new run's header."""
    file = choose_file(given, rom)
    return msgspec.json.decode(msgspec.json.encode(file)) if file else None


def table_for_fork(given: Path | None, rom: Rom, parent: Header, turn: int) -> dict[str, Any] | None:
    """A fork keeps its parent's file unless it is given another, and its inherited events in any case."""
    before = dict(parent.milestones or {})
    since = before.pop("since", None)
    table = table_for(given, rom) if given else before
    if not table:
        return None
    if table != before:
        return {**table, "since": turn}
    return {**table, "since": min(since, turn)} if isinstance(since, int) else table


def recorded_file(header: Header) -> Recorded | None:
    if header.milestones is None:
        return None
    file = convert(header.milestones, Recorded, "The run's milestone table is damaged")
    # `claims` changes no reading, so a run that lacks it takes that of a shipped file with the same numbers.
    alike = (each.claims for each in shipped().values() if each.numbers == file.numbers)
    return replace(file, claims=next(alike, None)) if file.numbers and not file.claims else file
