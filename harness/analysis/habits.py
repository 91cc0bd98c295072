"""How a run keeps its memory, and what two runs know, in words for the terminal and the viewer alike."""

from harness.analysis.notes.diff import MemoryDiff
from harness.analysis.notes.findings import counted
from harness.analysis.notes.stats import NotesStats
from harness.common.terminal import dollars, one_line

_BARS = "▁▂▃▄▅▆▇█"
_CELL_CHARS = 70


def habits(stats: NotesStats) -> dict[str, str]:
    """A row with nothing to say is empty."""
    sizes = "".join(_BARS[(len(_BARS) - 1) * size // (max(stats.sizes) or 1)] for size in stats.sizes)
    trend = "" if stats.trend is None else f", trend {stats.trend:+z,.0f} per 100 turns"
    last = f", the last at turn {stats.last_update:,}" if stats.last_update else ""
    others = f"; {stats.other_updates:,} by others" if stats.other_updates else ""
    lost = counted(stats.facts_lost, "fact")
    survival = "" if stats.survival is None else f"{stats.survival:.1%}; {lost} lost in all"
    handoffs = f"{stats.handoffs:,}, of {stats.handoff_chars:,.0f} characters on average"
    troubles = {
        "Over budget": stats.over_budget,
        "Writes refused": stats.refused_writes,
        "Failed handoffs": stats.failed_handoffs,
        "Calls of unknown tools": stats.unknown_tool_calls,
    }
    return {
        "Player": f"{stats.model}, {stats.rule}",
        "Turns and cost": f"{stats.turns:,}, {dollars(stats.cost_usd)}",
        "Size of the notes": f"{sizes} {counted(stats.final_chars, 'character')}",
        "Size when written": f"mean {stats.mean_chars:,.0f}{trend}",
        "Updates": f"{stats.updates:,}{last}{others}",
        "Survives a rewrite": survival,
        "Latest facts lost": _some(stats.last_lost),
        "Handoffs written": handoffs if stats.handoffs else "",
        "Facts now": f"{stats.facts:,}, {stats.only_in_handoff:,} only in the handoff",
        "Sections ever used": _some([section.name for section in stats.sections], ", "),
        "Marked certain": _some(stats.certain),
        "Marked doubtful": _some(stats.doubtful),
        **{name: f"{count:,}" if count else "" for name, count in troubles.items()},
    }


def knowledge(diff: MemoryDiff, a: str, b: str) -> dict[str, list[str]]:
    """Lines under their headings, for runs called `a` and `b`."""
    disputes = [f"{each.a}  |  {each.b}" for each in diff.conflicts]
    known = {f"Only {a} knows": diff.only_a, f"Only {b} knows": diff.only_b, "Both know": diff.shared}
    return {f"They disagree on {counted(len(disputes), 'fact') if disputes else 'nothing'}": disputes} | {
        f"{title} {counted(sum(len(each.facts) for each in subjects), 'fact')}": [
            each.text for each in subjects
        ]
        for title, subjects in known.items()
    }


def _some(texts: list[str], between: str = "; ") -> str:
    return one_line(between.join(texts[:_CELL_CHARS]), _CELL_CHARS)
