"""A run's note-keeping in figures. docs/notes.md explains each."""

from collections import Counter
from statistics import fmean, linear_regression

from msgspec import Struct
from msgspec.structs import asdict

from harness.analysis.notes.cues import is_certain, is_unsure
from harness.analysis.notes.history import NotesHistory
from harness.analysis.notes.pages import sections_of
from harness.analysis.notes.tracker import Rewrite
from harness.analysis.refusals import Refusal, RefusalLog
from harness.analysis.running_score import RunningScore
from harness.record.run import Run

BUDGET_TOKENS = 1000
_SIZES = 10
_EXAMPLES = 10


class Section(Struct, frozen=True):
    name: str
    versions: int


class NotesFigures(Struct, frozen=True, kw_only=True):
    """One for which there are too few versions is None."""

    updates: int
    other_updates: int
    last_update: int | None
    mean_chars: float
    final_chars: int
    max_chars: int
    over_budget: int
    refused_writes: int | None
    trend: float | None
    turns_between: float | None
    survival: float | None
    facts_lost: int
    handoffs: int
    handoff_chars: float
    facts: int
    only_in_handoff: int
    sections: list[Section]


class NotesStats(NotesFigures, frozen=True, kw_only=True):
    """A fork's notes and `turns` include what it inherited. The last three figures are its own."""

    run: str
    model: str
    rule: str
    assisted: bool
    imported: bool
    external: bool
    turns: int
    sizes: list[int]
    certain: list[str]
    doubtful: list[str]
    last_lost: list[str]
    failed_handoffs: int
    unknown_tool_calls: int | None
    cost_usd: float | None


def notes_figures(history: NotesHistory, refusals: list[Refusal] | None, first: int = 0) -> NotesFigures:
    """Of the rewrites from number `first` on."""
    rewrites, tracker = history.rewrites[first:], history.tracker
    own = [each for each in rewrites if (each.by, each.part) == ("player", "notes")]
    handoffs = [
        len(each.text) for each in rewrites if (each.by, each.part) == ("player", "handoff") and each.text
    ]
    turns, sizes = [each.turn for each in own], [len(each.text) for each in own]
    at_stake, lost = sum(each.facts_before for each in own), sum(len(each.lost) for each in own)
    only_in_handoff = len(tracker.stays["handoff"].keys() - tracker.stays["notes"].keys())
    too_long = sum(refusal.too_long for refusal in refusals or ())
    return NotesFigures(
        updates=len(own),
        other_updates=sum(each.part == "notes" for each in rewrites) - len(own),
        last_update=max(turns, default=None),
        mean_chars=fmean(sizes or [0]),
        final_chars=len(tracker.texts["notes"]),
        max_chars=max(sizes, default=0),
        over_budget=too_long + sum(estimated_tokens(each.text) > BUDGET_TOKENS for each in own),
        refused_writes=None if refusals is None else len(refusals),
        trend=100 * linear_regression(turns, sizes).slope if len(set(turns)) > 1 else None,
        turns_between=(turns[-1] - turns[0]) / (len(own) - 1) if len(own) > 1 else None,
        survival=1 - lost / at_stake if at_stake else None,
        facts_lost=lost,
        handoffs=len(handoffs),
        handoff_chars=fmean(handoffs or [0]),
        facts=len(tracker.stays["notes"]) + only_in_handoff,
        only_in_handoff=only_in_handoff,
        sections=_sections(own),
    )


def notes_stats(run: Run, turn: int | None = None) -> NotesStats:
    """With a `turn`, the figures of the notes go up to that."""
    turns = run.totals.turns if turn is None else turn
    events = [event for event in run.events if turn is None or event.turn <= turn]
    history, log = NotesHistory(events, run.header.terms), RefusalLog(run.header, events)
    card = RunningScore(run, events).card("playing")
    said = dict.fromkeys(stay.fact.says for part in history.tracker.stays.values() for stay in part.values())
    lost = (
        stay.fact.says for each in reversed(history.versions) if each.by == "player" for stay in each.lost
    )
    ends = (turns * tenth // _SIZES for tenth in range(1, _SIZES + 1))
    return NotesStats(
        **asdict(notes_figures(history, log.refusals if log.known else None)),
        run=run.name,
        model=run.header.setup.model.name,
        rule=run.header.setup.rule_name,
        assisted=run.assisted,
        imported=run.header.imported,
        external=run.external,
        turns=turns,
        sizes=[len(history.memory.after(end).notes) for end in ends],
        certain=list(filter(is_certain, said)),
        doubtful=list(filter(is_unsure, said)),
        last_lost=list(dict.fromkeys(lost))[:_EXAMPLES],
        failed_handoffs=card.failed_handoffs,
        unknown_tool_calls=card.unknown_tool_calls,
        cost_usd=run.totals.own.cost_usd,
    )


def estimated_tokens(text: str) -> int:
    """Tokenizers differ, so this is a rule of thumb: four ASCII characters a token, or one of any other."""
    ascii_chars = len(text.encode("ascii", "ignore"))
    return round(ascii_chars / 4 + len(text) - ascii_chars)


def _sections(rewrites: list[Rewrite]) -> list[Section]:
    """Most used first, each in its first spelling."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for rewrite in rewrites:
        counts.update({spellings.setdefault(name.casefold(), name): 1 for name in sections_of(rewrite.text)})
    return [Section(name, count) for name, count in counts.most_common()]
