"""One row for each turn."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from msgspec import Struct

from harness.analysis.refusals import RefusalLog
from harness.common.paths import without_folders
from harness.record.events import Cut, Event, Number, Trial
from harness.record.run import Run
from harness.record.turns import Turn, turns_in
from harness.referee.files import recorded_file

TRIAL_FIELDS = tuple(name for name in Trial.__struct_fields__ if name not in ("turn", "at"))


class Row(Struct, kw_only=True):
    """`notes` stand as they do after the turn. `cost_usd` includes a handoff and a sculptor.

    What the record does not tell is None.
    """

    run: str
    turn: int
    frame: str | None
    buttons: tuple[str, ...]
    frames: int | None
    notes: str
    thinking: str
    text: str
    handoff: str | None
    milestones: list[str] | None
    cost_usd: float | None
    sculptor_cost_usd: float | None
    input_tokens: int | None
    cache_read_tokens: int | None
    output_tokens: int | None
    assisted: bool
    sculptor_action: str | None
    inherited: bool
    refused_writes: int | None
    served_by: list[str]
    external: bool
    kept_by_cut: int | None
    trial: dict[str, object] | None
    numbers: dict[str, int]


def each_turn(run: Run, listen: Callable[[Event], None] = lambda event: None) -> Iterator[Turn]:
    def events() -> Iterator[Event]:
        for event, _ in run.read():
            listen(event)
            yield event

    return turns_in(events())


def rows(run: Run, name: str) -> Iterator[Row]:
    assisted, external = run.assisted, run.external
    forked_at = run.header.lineage[-1].turn if run.header.lineage else 0
    # A fork may bring in a referee, which has seen nothing of the turns up to there.
    referee = recorded_file(run.header)
    refusals, refused = RefusalLog(run.header), Counter[int]()
    kept: dict[int, int] = {}
    numbers: dict[str, int] = {}
    asked: set[int] = set()
    readings: defaultdict[int, dict[str, int]] = defaultdict(dict)

    def notice(event: Event) -> None:
        refused[event.turn] += len(refusals.add(event))
        if isinstance(event, Cut):
            kept[event.turn] = event.kept
        elif isinstance(event, Number):
            readings[max(1, event.turn)][event.name] = event.value

    for turn in each_turn(run, notice):
        numbers = numbers | readings.pop(turn.turn, {})
        # A rewound game asks again, and only the first answer counts.
        trial = turn.trial if turn.trial and turn.trial.number not in asked else None
        if trial:
            asked.add(trial.number)
        totals = turn.totals
        usage = totals.own.usage if turn.calls and all(call.reply.usage for call in turn.calls) else None
        scored = turn.milestones or (referee and referee.goals and turn.turn > (referee.since or 0))
        servers = (without_folders(call.reply.served_by) for call in turn.calls if call.reply.served_by)
        yield Row(
            run=name,
            turn=turn.turn,
            frame=turn.frame,
            buttons=turn.buttons,
            frames=None if run.header.imported and not turn.frames else turn.frames,
            notes=turn.notes,
            thinking=turn.thinking,
            text=turn.text,
            handoff=turn.handoff,
            milestones=[milestone.name for milestone in turn.milestones] if scored else None,
            cost_usd=turn.cost_usd,
            sculptor_cost_usd=totals.sculptor.cost_usd,
            input_tokens=usage.input if usage else None,
            cache_read_tokens=usage.cache_read if usage else None,
            output_tokens=usage.output if usage else None,
            assisted=assisted,
            sculptor_action=turn.sculpted.action if turn.sculpted else None,
            inherited=turn.turn <= forked_at,
            refused_writes=refused[turn.turn] if refusals.known else None,
            served_by=list(dict.fromkeys(servers)),
            external=external,
            kept_by_cut=kept.pop(turn.turn, None),
            trial={name: getattr(trial, name) for name in TRIAL_FIELDS} if trial else None,
            numbers=numbers,
        )
