"""Building a rule from a notebook, a window and a budget, in words that are true of them."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from msgspec.structs import replace

from harness import prompts
from harness.common.files import suggestion
from harness.common.toml import convert
from harness.errors import InputError
from harness.memory.kinds import NOTEBOOKS
from harness.memory.notebooks.append import Append
from harness.memory.preamble import Preamble
from harness.memory.windows import WINDOWS, ending_of
from harness.prompts import JSON_TEXTS, NEW, OLD
from harness.rules import NotebookRule, Rule, fill

T = TypeVar("T")

_USUAL_BOUND = "about 1,000 tokens"
_PLACE = "holds {bound}"
_WITHOUT_NOTES = {
    NEW.prompts.system: NEW.prompts.system.replace(prompts.NOTES_ARE_GUESSES, ""),
    NEW.prompts.handoff: NEW.prompts.handoff.replace(prompts.NOTES_ARE_KEPT, ""),
}
_WITH_NOTES = {without: usual for usual, without in _WITHOUT_NOTES.items()}


def with_notebook(rule: Rule, name: str) -> Rule:
    """The passages about the notebook become the kind's own. Any other text of the user's stays."""
    kind = _kind_called(name, NOTEBOOKS, "notebook")
    table = {"kind": name, "max_reads": kind.max_reads, "texts": kind.texts | JSON_TEXTS}
    swaps = _WITHOUT_NOTES if name == "none" else _WITH_NOTES
    system, handoff = (swaps.get(text, text) for text in (rule.prompts.system, rule.prompts.handoff))
    unknown_tool = NEW.feedback.unknown_tool if name == "page" else prompts.UNKNOWN_TOOL_AMONG
    changed = replace(
        rule,
        notebook=None if name == "page" else convert(table, NotebookRule, name),
        prompts=replace(rule.prompts, system=system, handoff=handoff, memory=kind.passage),
        tools=replace(
            rule.tools,
            notes_name=kind.tool_name,
            notes_description=kind.tool_description,
            page_description=kind.argument_description,
        ),
        feedback=replace(rule.feedback, unknown_tool=unknown_tool),
        budget=None,
    )
    return with_json_mode(changed) if rule.json_mode else changed


def with_window(rule: Rule, name: str) -> Rule:
    window = _kind_called(name, WINDOWS, "window")
    failed_handoff = NEW.failed_handoff if ending_of(name) == "handoff" else None
    return replace(rule, window=window, failed_handoff=failed_handoff)


def with_json_mode(rule: Rule) -> Rule:
    return replace(rule, json_mode=prompts.JSON_WITH_FIELDS if rule.notebook else prompts.JSON_MODE)


def with_chords(rule: Rule) -> Rule:
    described = replace(
        rule.tools, press_description=prompts.CHORDS_DESCRIPTION, buttons_description=prompts.CHORDS_LIST
    )
    return replace(rule, tools=described, chords=prompts.CHORDS)


def completed(rule: Rule, before: Rule = NEW) -> Rule:
    """With the texts that its goal and its budget need, and passages that state the real bound."""
    words = rule.prompts
    usual = prompts.BUDGET
    if rule.memory_bytes and rule.notebook_kind == "append":
        usual = replace(usual, room=Append.budget_room)
        words = replace(words, handoff=_WITHOUT_NOTES.get(words.handoff, words.handoff))
    budget = (rule.budget or usual) if rule.memory_bytes else None
    words = replace(words, goal_frame=(words.goal_frame or prompts.GOAL_FRAME) if rule.goal else None)
    rule = replace(rule, prompts=words, budget=budget)
    if rule.notebook_kind == "none" or _bound(rule) == _bound(before) == _USUAL_BOUND:
        return with_bound_filled(rule)
    return with_bound_filled(_reworded(with_bound_open(rule, before), _with_a_place))


def with_bound_open(rule: Rule, stated_by: Rule) -> Rule:
    """With `{bound}` in the place of the bound that the texts state, so that it can follow another."""
    return _reworded(rule, lambda text: text.replace(f"holds {_bound(stated_by)}", _PLACE))


def with_bound_filled(rule: Rule) -> Rule:
    return _reworded(rule, lambda text: fill(text, bound=_bound(rule)))


def _with_a_place(text: str) -> str:
    if text in (OLD.prompts.memory, OLD.tools.notes_description):
        return f"{text} {prompts.BOUND_SENTENCE}"
    return text.replace(f"holds {_USUAL_BOUND}", _PLACE)


def _bound(rule: Rule) -> str:
    is_usual = rule.page_bytes == NEW.page_bytes and not rule.memory_bytes
    return _USUAL_BOUND if is_usual else fill(prompts.BOUND, limit=f"{rule.page_bytes:,}")


def _reworded(rule: Rule, change: Callable[[str], str]) -> Rule:
    """Two texts speak of the page's size."""
    return replace(
        rule,
        prompts=replace(rule.prompts, memory=change(rule.prompts.memory)),
        tools=replace(rule.tools, notes_description=change(rule.tools.notes_description)),
    )


def refuse_senseless(rule: Rule) -> None:
    """Pairings in which a field would do nothing, or the rule could not be played."""
    notebook = rule.notebook
    window = rule.window
    if rule.memory_bytes and rule.notebook_kind == "none" and window:
        raise InputError("memory_bytes bounds the notebook and the handoff, and this rule has neither.")
    if rule.handoff_tokens and rule.window_kind == "whole":
        raise InputError("handoff_tokens ends a window, and the window `whole` never ends.")
    if window and (window.kind == "sliding") != bool(window.keep_turns):
        raise InputError("window.keep_turns is at least 1 for a sliding window, and no other kind has it.")
    if window and (window.kind == "masked") != bool(window.placeholder):
        raise InputError("A masked window needs window.placeholder, and no other kind has it.")
    if rule.window_kind == "compacted" and (rule.json_mode or rule.mechanics != NEW.mechanics):
        raise InputError("The window `compacted` cannot be played in JSON mode, or with `mechanics`.")
    if window and "compact" in rule.hooks:
        raise InputError(
            f"The notebook's `compact` writes a handoff, and the window `{window.kind}` asks for none."
        )
    if notebook:
        kind = NOTEBOOKS[notebook.kind]
        if (notebook.kind == "custom") != bool(notebook.code) or (notebook.hooks and not notebook.code):
            raise InputError(
                "A custom notebook is given with --notebook FILE.py, or with notebook= in Python."
            )
        for name in sorted(notebook.texts):
            if name not in kind.texts | JSON_TEXTS:
                raise InputError(f"This notebook has no text {name!r}.{suggestion(name, kind.texts)}")
        if notebook.max_reads and not kind.max_reads:
            raise InputError(f"The notebook `{notebook.kind}` has nothing to read, so it takes no max_reads.")
    names = [tool.name for tool in Preamble(rule, "gb").toolbox.tools]
    if len({*names, "thought", "buttons"}) < len(names) + 2:
        raise InputError(
            f"Each tool needs a name of its own, other than thought and buttons: {', '.join(names)}."
        )


def beyond_the_budget(rule: Rule) -> str | None:
    """What a player keeps that `memory_bytes` does not cover, for reports to say."""
    kept = {
        "recall": "its searchable past",
        "custom": "" if "save" in rule.hooks else "whatever its notebook's code keeps or adds",
        "sliding": "the turns that the sliding window keeps",
        "whole": "the whole conversation",
        "masked": "the words that the masked window keeps",
        "compacted": "the host's summary",
    }
    found = [kept[kind] for kind in (rule.notebook_kind, rule.window_kind) if kept.get(kind)]
    return " and ".join(found) if found and rule.memory_bytes else None


def _kind_called(name: str, kinds: Mapping[str, T], part: str) -> T:
    if name not in kinds:
        raise InputError(
            f"There is no {part} {name!r}.{suggestion(name, kinds)} The kinds are {', '.join(kinds)}."
        )
    return kinds[name]


def design(notebook: str = "page", window: str = "handoff", memory_bytes: int | None = None) -> Rule:
    return completed(with_window(with_notebook(replace(NEW, memory_bytes=memory_bytes), notebook), window))
