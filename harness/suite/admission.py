"""Which rules and runs the suite takes. It lists what is allowed, so whatever is added later is not."""

import re
from collections.abc import Iterator

from msgspec.structs import fields, replace

from harness.errors import InputError
from harness.memory.editions import BY_NAME
from harness.models.hosts import BUILTIN, PYTHON
from harness.models.players import BUILTIN_NAMES
from harness.prompts import NEW
from harness.record.header import Header, Setup
from harness.record.run import Run
from harness.referee.files import table_for
from harness.rules import Rule
from harness.session.named_rules import ToolMode, with_tool_mode
from harness.session.rule_changes import with_settings
from harness.suite import definition as suite

# All that these carry into the next window is counted by `memory_bytes`.
_NOTEBOOKS = ("page", "none", "append", "edit", "pages", "custom")
_WINDOWS = ("handoff", "wipe")
# Every other field must be as in `new`.
_FREE_FIELDS = (
    *("prompts", "tools", "feedback", "json_mode", "goal", "budget"),
    *("notebook", "window", "notes_shown", "max_notes_bytes", "memory_bytes", "failed_handoff"),
    *("max_presses", "reasks", "max_forfeited_turns", "max_failed_handoffs"),
)

# A run's seed and budget.
Cell = tuple[int, int]


def refuse_rule(name: str, rule: Rule) -> None:
    if fault := next(_faults_of_rule(rule), None):
        raise InputError(f"The benchmark does not take the rule {name}: {fault}.")


def _faults_of_rule(rule: Rule) -> Iterator[str]:
    if rule.notebook_kind not in _NOTEBOOKS:
        yield f"its notebook `{rule.notebook_kind}` keeps more than the budget bounds"
    if rule.window_kind not in _WINDOWS or (rule.window and rule.window.keep_turns):
        yield f"its window `{rule.window_kind}` keeps more than the budget bounds"
    if rule.handoff_every != NEW.handoff_every or rule.handoff_tokens:
        yield f"it changes the length of a window, which is {NEW.handoff_every} turns"
    if rule.memory_bytes and not rule.budget:
        yield "it has no `budget`, without which a handoff is not bounded"
    # A model that cannot read small print may have larger screenshots.
    usual = replace(NEW, controls=replace(NEW.controls, scale=rule.controls.scale))
    for field in fields(Rule):
        if field.name not in _FREE_FIELDS and getattr(rule, field.name) != getattr(usual, field.name):
            yield f"its `{field.name}` is not that of the rule new"


def design_name(setup: Setup) -> str:
    """The rule's label, without its budget."""
    return re.sub(r"\+memory_bytes=\d+", "", setup.rule_name)


def is_shipped(setup: Setup) -> bool:
    """Whether the rule is the one that its label names, with nothing changed but the budget."""
    assert setup.rule
    name = design_name(setup).removesuffix("+json")
    if name not in BY_NAME:
        return False
    mode: ToolMode | None = "json" if setup.rule.json_mode else None
    shipped = with_tool_mode(name, _with_budget(BY_NAME[name], setup.rule.memory_bytes), mode)[1]
    return shipped == setup.rule


def _with_budget(rule: Rule, budget: int | None) -> Rule:
    return with_settings("", rule, {"memory_bytes": budget})[1]


def by_cell(runs: list[Run]) -> dict[Cell, Run]:
    """Refuse runs that are not of the suite, or not of one result. Some cells may still be empty."""
    cells: dict[Cell, Run] = {}
    for run in runs:
        header = run.header
        if fault := next(_faults_of_run(header), None):
            raise InputError(f"{run.name} is not a run of the suite {suite.NAME}: {fault}.")
        if what := next(differences(runs[0].header.setup, header.setup), None):
            raise InputError(
                f"{runs[0].name} and {run.name} are not of one result: they have another {what}."
            )
        if suite.seeds_around(header.seed) != suite.seeds_around(runs[0].header.seed):
            raise InputError(f"{runs[0].name} and {run.name} are not of one draw of seeds.")
        assert header.setup.rule and header.setup.rule.memory_bytes
        cell = header.seed, header.setup.rule.memory_bytes
        if cells.setdefault(cell, run) is not run:
            raise InputError(
                f"{cells[cell].name} and {run.name} both play {cell_name(cell)}. A result has one."
            )
    return cells


def cell_name(cell: Cell) -> str:
    return f"seed {cell[0]} with {cell[1]:,} bytes"


def _faults_of_run(header: Header) -> Iterator[str]:
    setup = header.setup
    model = header.setup.model
    if header.imported or setup.rule is None:
        yield "it was imported"
        return
    if header.lineage:
        yield "it is a fork"
    if setup.sculptor:
        yield "it had a sculptor"
    game = suite.installed_game()
    if header.rom != game.info:
        yield f"it was played on another game or edition, {header.rom.name} ({header.rom.sha256[:8]})"
    if header.milestones != table_for(None, game):
        yield "it had another referee"
    if header.save:
        yield "it began from a battery save"
    if header.core is None or header.core.name != "pyboy":
        yield "it was played on another core than PyBoy"
    if header.player_seed != header.seed:
        yield "its seed and its player's differ"
    if not suite.seeds_around(header.seed):
        yield f"its seed is not from {suite.SEEDS[0]} to {suite.SEEDS[-1]}, nor one that --fresh-seeds draws"
    if not setup.intact:
        yield "its rule no longer has the recorded fingerprint"
    if setup.rule.memory_bytes not in suite.BUDGETS:
        yield f"its memory_bytes is not one of {', '.join(map(str, suite.BUDGETS))}"
    yield from _faults_of_rule(setup.rule)
    if design_name(setup).removesuffix("+json") in BY_NAME and not is_shipped(setup):
        yield f"its rule is called {design_name(setup)}, and is not that rule"
    # Such a label would shed the mark `external`.
    if (model.provider == BUILTIN and model.model not in BUILTIN_NAMES) or (
        model.external and model.provider != PYTHON
    ):
        yield f"its player {model.name} is falsely labelled"


def differences(one: Setup, other: Setup) -> Iterator[str]:
    """What keeps two setups from being of one result."""
    assert one.rule and other.rule
    if replace(one.model, prices=None) != replace(other.model, prices=None):
        yield "player, or other settings of it"
    same_words = _with_budget(one.rule, other.rule.memory_bytes) == other.rule
    if not same_words or design_name(one) != design_name(other):
        yield "rule"
