"""A comparison in tables and sentences, which the command line and the viewer only lay out."""

from collections.abc import Callable

from msgspec import Struct

from harness.analysis.compare.comparison import Arm, Comparison, MilestoneTimes
from harness.analysis.compare.figures import RunFigures
from harness.analysis.compare.statistics import Contrast, Interval, Verdict
from harness.common.terminal import dollars

_VERDICTS = {"differs": "differs", "no_difference_shown": "not shown", "descriptive": "descriptive"}


class Table(Struct, frozen=True):
    """The heads in `figures` are of columns that align right. `runs` has each row's run, if rows are runs."""

    title: str
    heads: list[str]
    rows: list[list[str]]
    figures: list[str] = []
    footnote: str = ""
    runs: list[str] = []


class Report(Struct, frozen=True):
    tables: list[Table]
    verdict: Verdict
    conclusion: list[str]
    caveats: list[str]


def report(comparison: Comparison) -> Report:
    """A table that is added here appears in both places, unless it has no rows."""
    makers = [_runs, _arms, _milestones, _contrasts, _differences]
    tables = [table for make in makers if (table := make(comparison)).rows]
    return Report(tables, comparison.verdict, comparison.conclusion, comparison.caveats)


def _runs(comparison: Comparison) -> Table:
    runs = comparison.runs
    assisted = any(run.sculptor_cost_usd != 0 for run in runs)
    columns: dict[str, Callable[[RunFigures], str]] = {
        "run": lambda run: run.name,
        "arm": lambda run: run.arm,
        "start": lambda run: run.start.label,
        "turns": lambda run: f"{run.turns:,}",
        "milestones": lambda run: _number(run.reached, "{}"),
        "places": lambda run: _number(run.places, "{}"),
        "stalled": _stalled,
        "notes": lambda run: str(run.notes.updates),
        "player" if assisted else "cost": lambda run: dollars(run.player_cost_usd),
    }
    if assisted:
        columns["sculptor"] = lambda run: dollars(run.sculptor_cost_usd)
    if any(run.notes.refused_writes for run in runs):
        columns["writes refused"] = lambda run: _number(run.notes.refused_writes, "{:,}")
    columns["end"] = _end
    rows = [[cell(run) for cell in columns.values()] for run in runs]
    return Table("Runs", list(columns), rows, figures=list(columns)[3:-1], runs=[run.path for run in runs])


def _stalled(run: RunFigures) -> str:
    if run.stalled_share is None and run.stalls:
        return f"at least {sum(stall.turns for stall in run.stalls) / run.turns:.0%}"
    return _number(run.stalled_share, "{:.0%}")


def _end(run: RunFigures) -> str:
    uncounted = "a copy" if run.copy_of else "a trial" if run.trial_of else ""
    words = [run.status, *run.labels, "censored" if run.censored else "", uncounted]
    return ", ".join(dict.fromkeys(filter(None, words)))


def _arms(comparison: Comparison) -> Table:
    arms = comparison.arms
    figures: dict[str, tuple[Callable[[Arm], Interval], str]] = {
        "turns": (lambda arm: arm.turns, "{:,.0f}"),
        "milestones reached": (lambda arm: arm.reached, "{:.1f}"),
        "places seen": (lambda arm: arm.places, "{:,.1f}"),
        "turns stalled": (lambda arm: arm.stalled_share, "{:.0%}"),
        "notes updates": (lambda arm: arm.notes_updates, "{:,.0f}"),
        "notes, characters": (lambda arm: arm.notes_chars, "{:,.0f}"),
        "notes kept by a rewrite": (lambda arm: arm.notes_survival, "{:.0%}"),
        "notes over budget": (lambda arm: arm.notes_over_budget, "{:,.1f}"),
        "notes writes refused": (lambda arm: arm.notes_refused_writes, "{:,.1f}"),
        "cost": (lambda arm: arm.cost_usd, "${:,.2f}"),
    }
    if any("assisted" in arm.labels for arm in arms):
        figures["cost, player"] = (lambda arm: arm.player_cost_usd, "${:,.2f}")
        figures["cost, sculptor"] = (lambda arm: arm.sculptor_cost_usd, "${:,.2f}")
    rows = [["runs", *(f"{arm.runs}" + (f", {arm.won} won" if arm.won else "") for arm in arms)]]
    if any(arm.labels for arm in arms):
        rows.append(["labels", *(", ".join(arm.labels) or "-" for arm in arms)])
    for name, (figure, form) in figures.items():
        rows.append([name, *(_interval(figure(arm), form) for arm in arms)])
    return Table("Arms: mean for a run (95% interval)", ["", *(arm.name for arm in arms)], rows)


def _milestones(comparison: Comparison) -> Table:
    arms = comparison.arms
    by_arm = [{times.name: times for times in arm.milestones} for arm in arms]
    names = list(dict.fromkeys(name for arm in by_arm for name in arm))
    reached = [name for name in names if any(name in arm and arm[name].reached for arm in by_arm)]
    return Table(
        "Turns to each milestone: runs that reached it, and the median (95% interval)",
        ["", *(arm.name for arm in arms)],
        [[name, *(_times(arm.get(name)) for arm in by_arm)] for name in reached],
        footnote=f"No run reached the other {len(names) - len(reached)}." if reached != names else "",
    )


def _times(times: MilestoneTimes | None) -> str:
    if times is None or not times.of:
        return "held" if times else "-"
    median = _interval(times.turns, "{:,.0f}") if times.turns.value else ""
    return f"{times.reached}/{times.of}, {median}" if median else f"{times.reached}/{times.of}"


def _contrasts(comparison: Comparison) -> Table:
    def row(each: Contrast) -> list[str]:
        used = f"{each.runs[0]} paired" if each.design == "paired" else "{} and {}".format(*each.runs)
        return [
            each.first,
            each.second,
            used,
            " to ".join(f"{turns:,}" for turns in dict.fromkeys(each.turns)),
            _interval(each.lead, "{:+.2f}"),
            _number(each.p, "{:.2g}"),
            _number(each.p_adjusted, "{:.2g}"),
            _VERDICTS[each.verdict],
        ]

    return Table(
        f"Permutation test: {comparison.measure} ahead, averaged over the turns that both played",
        ["arm", "against", "runs", "turns", "lead (95% interval)", "p", "Holm's p", "verdict"],
        [row(each) for each in comparison.contrasts if all(each.runs)],
    )


def _differences(comparison: Comparison) -> Table:
    rows = []
    for difference in comparison.differences:
        arms_of: dict[str, list[str]] = {}
        for arm, value in difference.values.items():
            arms_of.setdefault(value, []).append(arm)
        rows += [[difference.what, value, "; ".join(arms)] for value, arms in arms_of.items()]
    return Table("What differs between the arms", ["what", "value", "arms"], rows)


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else form.format(value)


def _interval(interval: Interval, form: str) -> str:
    if interval.value is None:
        return "unknown" if "$" in form else "-"
    if interval.low == interval.high:
        return form.format(interval.value)
    low, high = ("?" if bound is None else form.format(bound) for bound in (interval.low, interval.high))
    return f"{form.format(interval.value)} ({low} to {high})"
