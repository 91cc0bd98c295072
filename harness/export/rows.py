"""One row for each turn."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from harness.analysis.refusals import RefusalLog
from harness.common.paths import without_folders
from harness.record.events import Cut, Event, Number, Played, Trial
from harness.record.run import Run
from harness.record.turns import turns_in
from harness.referee.files import recorded_file

Record = dict[str, Any]

TRIAL_FIELDS = tuple(name for name in Trial.__struct_fields__ if name not in ("turn", "at"))


def plain_columns(run: Run) -> list[str]:
    """Those that hold no table. They are read off a blank turn, since the run may have played none."""
    blank = Played(turn=1, frame=None, buttons=(), frames=0, settled=True, next_frame=None)
    return [name for name in next(rows(run, [blank])) if name not in ("trial", "numbers")]


def rows(run: Run, events: Iterable[Event]) -> Iterator[Record]:
    """What the record does not tell is None."""
    assisted = run.assisted
    external = run.external
    forked_at = run.header.lineage[-1].turn if run.header.lineage else 0
    # A fork may bring in a referee, which has seen nothing of the turns up to there.
    referee = recorded_file(run.header)
    refusals = RefusalLog(run.header)
    refused = Counter[int]()
    kept: dict[int, int] = {}
    numbers: dict[str, int] = {}
    asked: set[int] = set()
    readings: defaultdict[int, dict[str, int]] = defaultdict(dict)

    def noticed(event: Event) -> Event:
        refused[event.turn] += len(refusals.add(event))
        if isinstance(event, Cut):
            kept[event.turn] = event.kept
        elif isinstance(event, Number):
            readings[max(1, event.turn)][event.name] = event.value
        return event

    for turn in turns_in(map(noticed, events)):
        numbers = numbers | readings.pop(turn.turn, {})
        # A rewound game asks again, and only the first answer counts.
        trial = turn.trial if turn.trial and turn.trial.number not in asked else None
        if trial:
            asked.add(trial.number)
        totals = turn.totals
        usage = totals.own.usage if turn.calls and all(call.reply.usage for call in turn.calls) else None
        scored = turn.milestones or (referee and referee.goals and turn.turn > (referee.since or 0))
        servers = (without_folders(call.reply.served_by) for call in turn.calls if call.reply.served_by)
        yield {
            "turn": turn.turn,
            "frame": turn.frame,
            "buttons": turn.buttons,
            "frames": None if run.header.imported and not turn.frames else turn.frames,
            "notes": turn.notes,
            "thinking": turn.thinking,
            "text": turn.text,
            "handoff": turn.handoff,
            "milestones": [milestone.name for milestone in turn.milestones] if scored else None,
            "cost_usd": turn.cost_usd,
            "sculptor_cost_usd": totals.sculptor.cost_usd,
            "input_tokens": usage.input if usage else None,
            "cache_read_tokens": usage.cache_read if usage else None,
            "output_tokens": usage.output if usage else None,
            "assisted": assisted,
            "sculptor_action": turn.sculpted.action if turn.sculpted else None,
            "inherited": turn.turn <= forked_at,
            "refused_writes": refused[turn.turn] if refusals.known else None,
            "served_by": list(dict.fromkeys(servers)),
            "external": external,
            "kept_by_cut": kept.pop(turn.turn, None),
            "trial": {name: getattr(trial, name) for name in TRIAL_FIELDS} if trial else None,
            "numbers": numbers,
        }
