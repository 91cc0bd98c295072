"""The arms of a study: every combination of its axes, with the conditions that tell it from the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from msgspec.structs import replace

from harness.models.functions import Player
from harness.record.arms import arm_of
from harness.record.events import Forked
from harness.record.header import Setup
from harness.record.locate import slug
from harness.record.manifest import Conditions
from harness.session import fork_memory
from harness.session.options import Options, choose_setup
from harness.sweeps.starts import Start, short
from harness.sweeps.study import Entrant, Study

# As they were typed. The condition `model` holds what they came to.
TYPED = ("effort", "output cap")


@dataclass(frozen=True)
class Arm:
    """`options` are those of the single command that plays a run of it, but for the seed and the folder."""

    name: str
    conditions: Conditions
    setup: Setup
    options: Options
    start: Start
    function: Player | None


def choose_arms(study: Study, starts: list[Start]) -> list[Arm]:
    """A setup owes nothing to a parent run, and one that is given twice is one arm."""
    arms: dict[str, Arm] = {}
    setups = [(start, *each) for start in starts for each in _setups(study, start)]
    for start, player, options, effort in setups:
        setup = choose_setup(options, function=player.settings)
        label = setup.rule_name
        for chosen in _memories(study, replace(options, rom=start.rom), start):
            fork = fork_memory.forked(start.state, setup, chosen) if start.state else None
            conditions = {
                **start.conditions,
                "effort": effort,
                "output cap": str(study.options.max_output_tokens or "default"),
                **arm_of(setup),
                **memory_conditions(fork),
            }
            # The label leaves out a value that the rule had anyway.
            unsaid = [
                each
                for each in options.set or ()
                if (name := each.partition("=")[0]) in study.vary and f"+{name}=" not in label
            ]
            parts = [setup.model.name, label, *unsaid, start.name if len(starts) > 1 else ""]
            parts += [effort if len(study.efforts) > 1 and setup.model.effort else ""]
            parts += [(options.sculptor or "") if len(study.sculptors) > 1 and setup.sculptor else ""]
            parts += [conditions.get("memory", "").partition(":")[0]]
            name = "-".join(filter(None, map(slug, parts))).lower()
            arms.setdefault(
                identity(conditions), Arm(name, conditions, setup, chosen, start, player.function)
            )
    return list(arms.values())


def identity(conditions: Conditions) -> str:
    return short({name: value for name, value in conditions.items() if name not in TYPED}, 32)


def memory_conditions(fork: Forked | None) -> Conditions:
    """Blank memory, as at power-on, goes without saying."""
    if fork and fork.planted:
        return {"memory": f"planted: {fork.planted}"}
    if fork and fork.struck:
        return {"memory": f"struck: {' / '.join(fork.struck)}"}
    return {"memory": "kept"} if fork and (fork.notes != "" or fork.handoff) else {}


def _setups(study: Study, start: Start) -> Iterator[tuple[Entrant, Options, str]]:
    """A memory that is kept stays under the rule that it was written for, unless another is named.

    The effort is as it was typed, even for a player that takes none.
    """
    given = study.options
    routed = [each for each in study.players if each.name.lower().startswith("openrouter/")] or study.players
    for player, rule, settings, effort, sculptor in product(
        study.players,
        study.rules or [str(start.parent.path) if study.keep_memory and start.parent else "new"],
        product(*study.vary.values()),
        study.efforts or [""],
        study.sculptors or [""],
    ):
        options = replace(
            given,
            model=player.name,
            rule=rule,
            set=[*(given.set or ()), *settings] or None,
            effort=effort or None,
            sculptor=sculptor or None,
            provider=given.provider if player in routed else None,
        )
        if player.function:  # The settings of a sweep's hosted models are not for it.
            options = replace(options, base_url=None, effort=None, max_output_tokens=None, prices=None)
        yield player, options, (effort or "default").lower()


def _memories(study: Study, options: Options, start: Start) -> list[Options]:
    """An edit opens a fresh window, so its control does too."""
    if not start.state:
        return [options]
    if not study.keep_memory:
        return [replace(options, fresh_memory=True)]
    planted = [replace(options, plant=line) for line in study.plants]
    struck = [replace(options, strike=text) for text in study.strikes]
    return [replace(options, fresh_window=True), *planted, *struck]
