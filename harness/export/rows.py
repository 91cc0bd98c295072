"""One row for each turn, as JSON Lines or as a spreadsheet."""

from collections.abc import Iterator

from msgspec import Struct

from harness.record.events import Totals
from harness.record.run import Run
from harness.record.turns import Turn, TurnGrouper


class Row(Struct, kw_only=True):
    """`notes` stand as they do after the turn. `cost_usd` includes a handoff and a sculptor."""

    run: str
    turn: int
    frame: str | None
    buttons: tuple[str, ...]
    frames: int
    notes: str
    thinking: str
    text: str
    handoff: str | None
    milestones: list[str]
    cost_usd: float | None
    sculptor_cost_usd: float | None
    input_tokens: int
    cache_read_tokens: int
    output_tokens: int
    assisted: bool
    sculptor_action: str | None
    inherited: bool


def each_turn(run: Run) -> Iterator[Turn]:
    """A turn is whole once the next has been played, so no more than two are held."""
    grouper = TurnGrouper()
    for event, _ in run.read():
        grouper.add(event)
        if len(grouper.turns) > 1:
            yield grouper.turns.pop(0)
    yield from grouper.turns


def rows(run: Run, name: str) -> Iterator[Row]:
    assisted = run.assisted
    forked_at = run.header.lineage[-1].turn if run.header.lineage else 0
    for turn in each_turn(run):
        totals = Totals()
        for call in turn.calls:
            totals.count(call)
        usage = totals.own.usage
        yield Row(
            run=name,
            turn=turn.turn,
            frame=turn.frame,
            buttons=turn.buttons,
            frames=turn.frames,
            notes=turn.notes,
            thinking=turn.thinking,
            text=turn.text,
            handoff=turn.handoff,
            milestones=[milestone.name for milestone in turn.milestones],
            cost_usd=turn.cost_usd,
            sculptor_cost_usd=totals.sculptor.cost_usd,
            input_tokens=usage.input,
            cache_read_tokens=usage.cache_read,
            output_tokens=usage.output,
            assisted=assisted,
            sculptor_action=turn.sculpted.action if turn.sculpted else None,
            inherited=turn.turn <= forked_at,
        )
