"""A comparison as text: every run, the arms, the test, and last what may be concluded."""

from collections.abc import Callable

from harness.analysis.compare.comparison import Arm, Comparison, MilestoneTimes
from harness.analysis.compare.figures import RunFigures
from harness.analysis.compare.statistics import Contrast, Interval
from harness.common.terminal import dollars, inert, results, show, show_columns

_VERDICTS = {"differs": "differs", "no_difference_shown": "not shown", "descriptive": "descriptive"}


def show_comparison(comparison: Comparison) -> None:
    _show_runs(comparison.runs)
    _show_arms(comparison.arms)
    _show_milestones(comparison.arms)
    _show_contrasts(comparison)
    if comparison.differences:
        _heading("What differs between the arms")
        rows = []
        for difference in comparison.differences:
            arms_of: dict[str, list[str]] = {}
            for arm, value in difference.values.items():
                arms_of.setdefault(value, []).append(arm)
            rows += [[difference.what, value, "; ".join(arms)] for value, arms in arms_of.items()]
        show_columns(["what", "value", "arms"], rows)
    _heading("Conclusion")
    for sentence in [*comparison.conclusion, *(f"Note: {caveat}" for caveat in comparison.caveats)]:
        if results.is_terminal:
            results.print(inert(sentence))
        else:
            show(sentence)


def _heading(text: str) -> None:
    results.print(f"\n{text}", style="bold cyan", soft_wrap=True)


def _show_runs(runs: list[RunFigures]) -> None:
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
    show_columns(list(columns), rows, right=list(columns)[3:-1])


def _stalled(run: RunFigures) -> str:
    if run.stalled_share is None and run.stalls:
        return f"at least {sum(stall.turns for stall in run.stalls) / run.turns:.0%}"
    return _number(run.stalled_share, "{:.0%}")


def _end(run: RunFigures) -> str:
    uncounted = "a copy" if run.copy_of else "a trial" if run.trial_of else ""
    words = [run.status, *run.labels, "censored" if run.censored else "", uncounted]
    return ", ".join(dict.fromkeys(filter(None, words)))


def _show_arms(arms: list[Arm]) -> None:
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
    for name, (figure, form) in figures.items():
        rows.append([name, *(_interval(figure(arm), form) for arm in arms)])
    _heading("Arms: mean for a run (95% interval)")
    show_columns(["", *(arm.name for arm in arms)], rows)


def _show_milestones(arms: list[Arm]) -> None:
    by_arm = [{times.name: times for times in arm.milestones} for arm in arms]
    names = list(dict.fromkeys(name for arm in by_arm for name in arm))
    reached = [name for name in names if any(name in arm and arm[name].reached for arm in by_arm)]
    if reached:
        _heading("Turns to each milestone: runs that reached it, and the median (95% interval)")
        rows = [[name, *(_times(arm.get(name)) for arm in by_arm)] for name in reached]
        show_columns(["", *(arm.name for arm in arms)], rows)
        if len(reached) < len(names):
            show(f"No run reached the other {len(names) - len(reached)}.")


def _times(times: MilestoneTimes | None) -> str:
    if times is None or not times.of:
        return "held" if times else "-"
    median = _interval(times.turns, "{:,.0f}") if times.turns.value else ""
    return f"{times.reached}/{times.of}, {median}" if median else f"{times.reached}/{times.of}"


def _show_contrasts(comparison: Comparison) -> None:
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

    if comparable := [each for each in comparison.contrasts if all(each.runs)]:
        _heading(f"Permutation test: {comparison.measure} ahead, averaged over the turns that both played")
        heads = ["arm", "against", "runs", "turns", "lead (95% interval)", "p", "Holm's p", "verdict"]
        show_columns(heads, [row(each) for each in comparable])


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else form.format(value)


def _interval(interval: Interval, form: str) -> str:
    if interval.value is None:
        return "unknown" if "$" in form else "-"
    if interval.low == interval.high:
        return form.format(interval.value)
    low, high = ("?" if bound is None else form.format(bound) for bound in (interval.low, interval.high))
    return f"{form.format(interval.value)} ({low} to {high})"
