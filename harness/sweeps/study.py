"""What a sweep varies and what it holds fixed, from the command line, Python or a study's file."""

import math
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from harness.common.files import suggestion
from harness.common.toml import flattened, read_toml
from harness.emulator.seeds import MAX_IDLE_FRAMES
from harness.errors import InputError
from harness.models.functions import Player
from harness.models.interface import ModelSettings
from harness.record.locate import LOGS, run_folders, slug
from harness.record.run import Run
from harness.rules import Rule
from harness.session.keywords import SweepOptions, names_in
from harness.session.options import Options, options_from, setting, whole_number

# Past this, the seeds of a game that draws on timing repeat.
MAX_SEEDS = MAX_IDLE_FRAMES
MAX_RUNS = 10_000
MAX_JOBS = 256

_KEYS = ("model", "from", *names_in(SweepOptions))
_REPEATABLE = ("rule", "rom", "effort", "sculptor", "from", "plant", "strike")
# A file from a stranger must not be able to send a key elsewhere, or run code.
_NOT_FROM_A_FILE = ("base_url", "sculptor_base_url", "core", "notebook")
_PATHS = ("rule", "rom", "from", "save", "milestones", "sculptor_policy")


@dataclass(frozen=True)
class Entrant:
    """A player of a sweep: a model by its name, or a function with its settings."""

    name: str
    function: Player | None = None
    settings: ModelSettings | None = None


@dataclass(frozen=True, kw_only=True)
class Study:
    """Each list is an axis, and an empty one stands for the default. `vary` has one for each field."""

    players: list[Entrant]
    rules: list[str] = field(default_factory=list)
    roms: list[str] = field(default_factory=list)
    efforts: list[str] = field(default_factory=list)
    sculptors: list[str] = field(default_factory=list)
    moments: list[str] = field(default_factory=list)
    plants: list[str] = field(default_factory=list)
    strikes: list[str] = field(default_factory=list)
    vary: dict[str, list[str]] = field(default_factory=dict)
    keep_memory: bool = False
    seeds: int = 1
    jobs: int = 4
    options: Options = field(default_factory=Options)

    def __post_init__(self) -> None:
        if not self.players:
            raise InputError("A sweep needs a player. Name one with --model, or give a study's file.")
        if "latest" in self.rules:
            raise InputError("`latest` changes as a sweep plays. Give --rule the name of that run.")
        if (self.keep_memory or self.plants or self.strikes) and not self.moments:
            raise InputError(
                "--keep-memory, --plant and --strike need --from RUN@TURN, whose memory they use."
            )
        if self.options.save and (self.moments or len(self.roms) > 1):
            raise InputError(
                "--save is the start of one game. It goes with neither --from nor a second --rom."
            )
        axes = [self.rules, self.efforts, self.sculptors, self.moments or self.roms, *self.vary.values()]
        arms = len(self.players) * math.prod(max(1, len(axis)) for axis in axes)
        if arms * (1 + len(self.plants) + len(self.strikes)) * self.seeds > MAX_RUNS:
            raise InputError(f"A sweep holds at most {MAX_RUNS:,} runs.")


def as_in_folder(entrants: Sequence[Entrant], folder: Path) -> list[Entrant]:
    """By naming a folder, the user says that a nameless function is the one so called that played there."""
    nameless = [each.name for each in entrants if each.settings and each.settings.variant]
    for name in {name for name in nameless if nameless.count(name) > 1}:
        raise InputError(
            f"Two functions are called {name}. Name them with a dict, such as {{'a': f, 'b': g}}."
        )
    players = (Run(path).header.setup.model for path in run_folders(folder))
    known = {each.name: each for each in players if each.name in nameless and each.variant}
    return [replace(each, settings=known[each.name]) if each.name in known else each for each in entrants]


def study_from(players: Sequence[Entrant], given: Mapping[str, Any], file: Path | None = None) -> Study:
    """`given` has the options by their names. It overrides the `file`, and its `set` and `vary` by field."""
    filed = _read(file) if file else {}
    _refuse_unknown(given, "A sweep")
    chosen = filed | {name: value for name, value in given.items() if value is not None}
    fixed, varied = (_fields(filed, name) for name in ("set", "vary"))
    new_fixed, new_varied = (_fields(given, name) for name in ("set", "vary"))
    for name in (fixed.keys() & varied.keys()) | (new_fixed.keys() & new_varied.keys()):
        raise InputError(f"The field {name} is both set and varied.")
    fixed = {name: each for name, each in fixed.items() if name not in new_varied} | new_fixed
    varied = {name: each for name, each in varied.items() if name not in new_fixed} | new_varied
    rules, roms, efforts, sculptors, moments, plants, strikes = (_axis(chosen, name) for name in _REPEATABLE)
    models = _axis(chosen, "model")
    entrants = list(players) or list(map(Entrant, models))
    # A user's function may not be safe to call from several threads.
    jobs = chosen.pop("jobs", 1 if any(each.function for each in entrants) else 4)
    seeds, keep_memory = chosen.pop("seeds", 1), chosen.pop("keep_memory", False)
    if not isinstance(keep_memory, bool):
        raise InputError(f"keep_memory is true or false, not {keep_memory!r}.")
    chosen |= {"vary": None, "set": [each for (each,) in fixed.values()] or None}
    return Study(
        players=entrants,
        rules=rules,
        roms=roms,
        efforts=efforts,
        sculptors=sculptors,
        moments=moments,
        plants=plants,
        strikes=strikes,
        vary=varied,
        keep_memory=keep_memory or bool(plants or strikes),
        seeds=whole_number("--seeds", seeds, MAX_SEEDS),
        jobs=whole_number("--jobs", jobs, MAX_JOBS),
        options=options_from(chosen, _KEYS, "A sweep"),
    )


def _refuse_unknown(given: Mapping[str, Any], source: object) -> None:
    for name in given.keys() - _KEYS:
        hint = (
            " A field of the rule goes under `set` or `vary`."
            if name in Rule.__struct_fields__
            else suggestion(name, _KEYS)
        )
        raise InputError(f"{source} has no option {name!r}.{hint}")


def _read(file: Path) -> dict[str, Any]:
    if file.suffix.lower() != ".toml":
        raise InputError(
            f"{file} is not a study's file, which ends in .toml. Values of --vary go with commas: 250,500."
        )
    table = {name.replace("-", "_"): value for name, value in read_toml(file).items()}
    _refuse_unknown(table, file)
    for inner in (table.get(name) for name in ("set", "vary")):
        for name in (
            set(inner if isinstance(inner, dict) else ())
            .intersection(_KEYS)
            .difference(Rule.__struct_fields__)
        ):
            raise InputError(
                f"{file}: {name} is no field of the rule. It belongs at the top, before any table."
            )
    for name in table.keys() & _NOT_FROM_A_FILE:
        raise InputError(
            f"{file}: {name} could send a key elsewhere or run code, so a study's file cannot hold it. "
            f"Give --{name.replace('_', '-')} in the command."
        )
    for name in table.keys() & _PATHS:
        found = [_beside(file, each) for each in _axis(dict(table), name)]
        table[name] = found if name in _REPEATABLE or len(found) != 1 else found[0]
    out = table.get("out")
    return table | {"out": file.parent / out if isinstance(out, str) else out or LOGS / slug(file.stem)}


def _beside(file: Path, name: str) -> str:
    """A name that is no path from the study's file is left as it is: a shipped rule, or a run in logs/."""
    path, whole = file.parent / (name.rpartition("@")[0] or name), file.parent / name
    return str(whole) if whole.is_file() or (path / "run.json").is_file() else name


def _axis(chosen: dict[str, Any], name: str) -> list[str]:
    """Takes the option out of `chosen`."""
    given = chosen.pop(name, ())
    values = list(given) if isinstance(given, list | tuple) else [given]
    if not all(isinstance(each, str | os.PathLike) for each in values):
        raise InputError(f"{name} takes a text or a list of texts, not {given!r}.")
    return list(dict.fromkeys(map(os.fspath, values)))


def _fields(given: Mapping[str, Any], option: str) -> dict[str, list[str]]:
    """For each field that `set` or `vary` names, its values in the form FIELD=VALUE."""
    table, fields = given.get(option) or {}, {}
    if isinstance(table, list | tuple) and all(isinstance(each, str) for each in table):
        entries = [_typed(option, each) for each in table]
    elif isinstance(table, Mapping):
        entries = [(name, _settings(option, name, value)) for name, value in flattened(table)]
    else:
        raise InputError(f"{option} is a table of the rule's fields, not {table!r}.")
    for name, settings in entries:
        if name in fields:
            raise InputError(f"--{option} names the field {name} more than once.")
        if not settings:
            raise InputError(f"--vary gives no value for {name}.")
        fields[name] = settings
    return fields


def _settings(option: str, name: str, value: Any) -> list[str]:
    several = option == "vary" and not isinstance(value, str) and hasattr(value, "__iter__")
    return [setting(name, each) for each in (value if several else [value])]


def _typed(option: str, text: str) -> tuple[str, list[str]]:
    name, equals, values = (part.strip() for part in text.partition("="))
    if option == "set":
        return name, [text]
    if not name or not equals:
        raise InputError(f"--vary takes FIELD=V1,V2, such as memory_bytes=250,500; not {text!r}.")
    if not values.startswith("["):
        return name, [f"{name}={each.strip()}" for each in values.split(",") if each.strip()]
    try:  # A list in TOML's form lets a value hold a comma.
        return name, _settings(option, name, tomllib.loads(f"values = {values}")["values"])
    except (ValueError, RecursionError) as error:
        raise InputError(f'--vary {name} begins a list, such as ["a, b", "c"], but: {error}') from None
