"""A study: options of which some have several values, from the command line, Python or a file."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from harness.common.toml import read_toml
from harness.errors import InputError
from harness.models.functions import OwnPlayer
from harness.record.events import CONCLUDED
from harness.record.locate import LOGS, run_folders, slug
from harness.record.run import HEADER, Run
from harness.rules import Rule
from harness.session.keywords import checked, options_from, refuse_unknown
from harness.session.options import OPTIONS, Options, flag_of, options_of
from harness.session.setups import AGENT, OUTSIDERS

MAX_RUNS = 10_000
NO_NOTEBOOK = "none"
_AXES = [name for name, option in OPTIONS.items() if option.axis]
_OF_THE_START = ("rom", "start_from", "plant", "strike")
# As a file spells them.
_KEYS = {flag_of(name)[2:].replace("-", "_"): name for name in options_of("sweep")}


@dataclass(frozen=True)
class Study:
    """`options` hold for every run. `axes` has the values of each option that a sweep may vary.

    A run whose outcome is `final` is not played on.
    """

    options: Options
    axes: dict[str, list[Any]]
    final: tuple[str, ...] = CONCLUDED

    @property
    def seeds(self) -> range:
        first = 1 if self.options.seed is None else self.options.seed
        return range(first, first + (self.options.seeds or 1))

    @property
    def at_once(self) -> int:
        """A user's function may not be safe to call from several threads."""
        has_functions = any(isinstance(each, OwnPlayer) for each in self.axes["model"])
        return self.options.jobs or (1 if has_functions else 4)

    @property
    def player_names(self) -> list[str]:
        return [each if isinstance(each, str) else each.settings.name for each in self.axes["model"]]

    def combinations(self) -> Iterator[Options]:
        """The options of each arm, but for where it starts."""
        apart = (*_OF_THE_START, "model", "rule", "notebook")
        others = _crossed({name: each for name, each in self.axes.items() if each and name not in apart})
        variations = _crossed(self.options.vary or {})
        for player, design, chosen, varied in product(self.axes["model"], self.designs, others, variations):
            settings = (self.options.set or {}) | varied
            yield self._played_by(player, replace(self.options, set=settings or None, **design, **chosen))

    @property
    def designs(self) -> list[dict[str, Any]]:
        """Notebooks stand beside the rules, and are not crossed with them: each would replace theirs."""
        rules = self.axes["rule"] or [None]
        notebooks = self.axes["notebook"]
        own = [{"rule": rules[0], "notebook": each} for each in notebooks if each != NO_NOTEBOOK]
        has_plain = not own or len(rules) > 1 or NO_NOTEBOOK in notebooks
        return [{"rule": rule} for rule in rules if has_plain] + own

    def _played_by(self, player: str | OwnPlayer, options: Options) -> Options:
        """What is meant for some of a sweep's players is kept from the others."""
        routed = [name for name in self.player_names if name.lower().startswith("openrouter/")]
        if routed and player not in routed:
            options = replace(options, provider=None)
        if player not in OUTSIDERS and any(each in OUTSIDERS for each in self.axes["model"]):
            options = replace(options, name=None)
        if player != AGENT and AGENT in self.axes["model"]:
            options = replace(options, one_window=False)
        for_hosts: dict[str, Any] = dict.fromkeys(options_of("model"))
        if isinstance(player, OwnPlayer):
            return replace(options, own_player=player, **for_hosts)
        if player in OUTSIDERS:
            return replace(options, model=player, **for_hosts)
        return replace(options, model=player)


def _crossed(axes: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def study_from(given: Mapping[str, Any], file: Path | None = None, players: Sequence[Any] = ()) -> Study:
    """`given` has the options by their names. It overrides the `file`, and its `set` and `vary` by field."""
    refuse_unknown(given, options_of("sweep"), "A sweep")
    filed = _read(file) if file else {}
    given = {name: each for name, each in given.items() if each is not None}
    chosen = filed | given
    axes = {name: [checked(name, each) for each in _texts(name, chosen.pop(name, ()))] for name in _AXES}
    axes["model"] = list(players) or axes["model"]
    if "out" in given:
        axes["model"] = _as_in_folder(axes["model"], checked("out", given["out"]))
    fixed, varied = _fields(filed)
    new_fixed, new_varied = _fields(given)
    fixed = {name: each for name, each in fixed.items() if name not in new_varied} | new_fixed
    varied = {name: each for name, each in varied.items() if name not in new_fixed} | new_varied
    options = replace(options_from(chosen, "sweep"), set=fixed, vary=varied)
    if axes["plant"] or axes["strike"]:
        options = replace(options, keep_memory=True)
    study = Study(options, axes)
    _refuse_senseless(study)
    return study


def _refuse_senseless(study: Study) -> None:
    options = study.options
    axes = study.axes
    if not axes["model"]:
        raise InputError("A sweep needs a player. Name one with --model, or give a study's file.")
    if "latest" in axes["rule"]:
        raise InputError("`latest` changes as a sweep plays. Give --rule the name of that run.")
    if options.keep_memory and not axes["start_from"]:
        raise InputError("--keep-memory, --plant and --strike need --from RUN@TURN, whose memory they use.")
    if options.save and (axes["start_from"] or len(axes["rom"]) > 1):
        raise InputError("--save is the start of one game. It goes with neither --from nor a second --rom.")
    crossed = [values for name, values in axes.items() if name not in (*_OF_THE_START, "rule", "notebook")]
    crossed += [study.designs, axes["start_from"] or axes["rom"], *(options.vary or {}).values()]
    memories = 1 + len(axes["plant"] + axes["strike"])
    if math.prod(len(each) or 1 for each in crossed) * memories * len(study.seeds) > MAX_RUNS:
        raise InputError(f"A sweep holds at most {MAX_RUNS:,} runs.")


def _as_in_folder(players: list[Any], folder: Path) -> list[Any]:
    """By naming a folder, the user says that a nameless function is the one so called that played there."""
    nameless = [each for each in players if isinstance(each, OwnPlayer) and each.settings.variant]
    names = [each.settings.name for each in nameless]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two functions are called {name}. Name them with a dict, such as {{'a': f}}.")
    played = (Run(path).header.setup.model for path in run_folders(folder) if nameless)
    known = {each.name: each for each in played if each.variant}
    return [
        replace(each, settings=known.get(each.settings.name, each.settings)) if each in nameless else each
        for each in players
    ]


def _fields(given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    fixed, varied = (checked(name, given.get(name, {})) for name in ("set", "vary"))
    if both := fixed.keys() & varied.keys():
        raise InputError(f"The field {min(both)} is both set and varied.")
    return fixed, varied


def _read(file: Path) -> dict[str, Any]:
    if file.suffix.lower() != ".toml":
        raise InputError(
            f"{file} is not a study's file, which ends in .toml. Values of --vary go with commas: 250,500."
        )
    table = {key.replace("-", "_"): value for key, value in read_toml(file).items()}
    refuse_unknown(table, list(_KEYS), file)
    fixed, varied = _fields(table)
    for name in fixed | varied:
        if name in _KEYS and name not in Rule.__struct_fields__:
            raise InputError(
                f"{file}: {name} is no field of the rule. It belongs at the top, before any table."
            )
    given = {_KEYS[key]: value for key, value in table.items()}
    if given.get("rom") == []:
        raise InputError(f"{file}: rom is an empty list. Name a game, or leave it out.")
    for name, value in given.items():
        if OPTIONS[name].in_a_file == "unsafe":
            raise InputError(
                f"{file}: {name} could send a key elsewhere or run code, so a study's file cannot hold it. "
                f"Give {flag_of(name)} in the command."
            )
        if OPTIONS[name].in_a_file == "path":
            found = [_beside(file, each) for each in _texts(name, value)]
            given[name] = found[0] if len(found) == 1 else found
    if isinstance(given.get("out"), str):
        given["out"] = file.parent / given["out"]
    return {"out": LOGS / slug(file.stem)} | given


def _beside(file: Path, name: str) -> str:
    """A name that is no path from the study's file is left as it is: a shipped rule, or a run in logs/."""
    whole = file.parent / name
    run = file.parent / (name.rpartition("@")[0] or name)
    return str(whole) if whole.is_file() or (run / HEADER).is_file() else name


def _texts(name: str, given: object) -> list[Any]:
    values: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
    if name == "notebook":  # Python gives classes and objects too.
        return values
    if not all(isinstance(each, str | os.PathLike) for each in values):
        raise InputError(f"{name} takes a text or a list of texts, not {given!r}.")
    return list(dict.fromkeys(map(os.fspath, values)))
