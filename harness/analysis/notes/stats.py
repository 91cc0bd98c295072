"""A run's note-keeping in figures."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import asdict

from harness.analysis.notes.beliefs import Rewrite
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.refusals import Refusal, RefusalLog
from harness.analysis.notes.sections import sections_of
from harness.analysis.running_score import RunningScore
from harness.record.run import Run

BUDGET_TOKENS = 1000


class Section(Struct, frozen=True):
    name: str
    versions: int


class NotesFigures(Struct, frozen=True, kw_only=True):
    """All but `other_updates` and `final_chars` count the player's own versions.

    `trend` is characters gained per 100 turns, by least squares. `survival` is the mean share of a page's
    text whose statements the next version keeps, reworded or not. `over_budget` counts versions estimated
    to pass 1,000 tokens, and writes that were refused as too long. `refused_writes` counts those refused for
    any cause, and is None for an imported run. So is a figure for which there are too few versions.
    """

    updates: int
    other_updates: int
    mean_chars: float
    final_chars: int
    max_chars: int
    over_budget: int
    refused_writes: int | None
    trend: float | None
    turns_between: float | None
    survival: float | None
    sections: list[Section]


class NotesStats(NotesFigures, frozen=True, kw_only=True):
    """A fork's notes and `turns` include what it inherited. The figures that follow `turns` are its own."""

    run: str
    model: str
    rule: str
    assisted: bool
    imported: bool
    external: bool
    turns: int
    failed_handoffs: int
    unknown_tool_calls: int | None
    cost_usd: float | None


def notes_figures(history: NotesHistory, refusals: list[Refusal] | None) -> NotesFigures:
    too_long = sum(refusal.too_long for refusal in refusals or ())
    own = [rewrite for rewrite in history.rewrites if rewrite.by == "player"]
    turns, sizes = [rewrite.turn for rewrite in own], [len(rewrite.text) for rewrite in own]
    kept = [_survival(history.rewrites[each.version - 2], each) for each in own if each.old_text.strip()]
    return NotesFigures(
        updates=len(own),
        other_updates=len(history.rewrites) - len(own),
        mean_chars=sum(sizes) / max(1, len(sizes)),
        final_chars=len(history.rewrites[-1].text) if history.rewrites else 0,
        max_chars=max(sizes, default=0),
        over_budget=too_long + sum(estimated_tokens(rewrite.text) > BUDGET_TOKENS for rewrite in own),
        refused_writes=None if refusals is None else len(refusals),
        trend=_trend(turns, sizes),
        turns_between=(turns[-1] - turns[0]) / (len(own) - 1) if len(own) > 1 else None,
        survival=sum(kept) / len(kept) if kept else None,
        sections=_sections(own),
    )


def notes_stats(run: Run) -> NotesStats:
    log = RefusalLog(run.header, run.events)
    figures = notes_figures(NotesHistory(run.events), log.refusals if log.known else None)
    card = RunningScore(run, run.events).card(run.status)
    return NotesStats(
        **asdict(figures),
        run=run.name,
        model=run.header.setup.model.name,
        rule=run.header.setup.rule_name,
        assisted=run.assisted,
        imported=run.header.imported,
        external=run.external,
        turns=run.totals.turns,
        failed_handoffs=card.failed_handoffs,
        unknown_tool_calls=card.unknown_tool_calls,
        cost_usd=run.totals.own.cost_usd,
    )


def estimated_tokens(text: str) -> int:
    """Tokenizers differ, so this is a rule of thumb: four ASCII characters a token, or one of any other."""
    ascii_chars = len(text.encode("ascii", "ignore"))
    return round(ascii_chars / 4 + len(text) - ascii_chars)


def _survival(before: Rewrite, after: Rewrite) -> float:
    lost = sum(len(each.belief.statement.written) for each in after.removed)
    return 1 - lost / sum([len(statement.written) for statement in before.page.statements])


def _trend(turns: list[int], sizes: list[int]) -> float | None:
    if len(set(turns)) < 2:
        return None
    middle = sum(turns) / len(turns)
    spread = sum((turn - middle) ** 2 for turn in turns)
    return 100 * sum((turn - middle) * size for turn, size in zip(turns, sizes, strict=True)) / spread


def _sections(rewrites: list[Rewrite]) -> list[Section]:
    """Labels and headings, most used first, each in its first spelling."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for rewrite in rewrites:
        counts.update({spellings.setdefault(name.casefold(), name): 1 for name in sections_of(rewrite)})
    return [Section(name, count) for name, count in counts.most_common()]
