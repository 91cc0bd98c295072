"""A comparison in tables and sentences, which the command line and the viewer only lay out."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct

from harness.analysis.compare.arms import shown
from harness.analysis.compare.comparison import Comparison, counted_by_arm
from harness.analysis.compare.contrasts import Contrast
from harness.analysis.compare.figures import COLUMNS, RunFigures
from harness.analysis.compare.intervals import Interval
from harness.analysis.compare.means import ArmFigures, MilestoneTimes, reached_milestones
from harness.analysis.compare.measures import MIXED, OF_TRIALS, TRIALS, wording
from harness.analysis.compare.trends import Trend
from harness.analysis.notes.causes import CAUSES
from harness.analysis.trial_scores import CROSSED
from harness.common.terminal import dollars, one_line

_VERDICTS = {"differs": "differs", "no_difference_shown": "not shown", "descriptive": "descriptive"}
# More arms than this do not fit side by side, so each gets a row.
_MOST_COLUMNS = 4


class TextTable(Struct, frozen=True):
    """The heads in `figures` are of columns that align right. `runs` has each row's run, if rows are runs."""

    title: str
    heads: list[str]
    rows: list[list[str]]
    figures: list[str] = []
    footnote: str = ""
    runs: list[str] = []


def report(comparison: Comparison, brief: bool = False) -> list[TextTable]:
    """A table that is added here appears in both places, unless it has no rows."""
    details = [] if brief else [_runs, _differences]
    makers = [*details, _arms, _milestones, _kinds, _forgetting, _causes, _lines, _trends, _contrasts]
    tables = [make(comparison) for make in makers]
    return [table for table in tables if table.rows]


def _runs(comparison: Comparison) -> TextTable:
    runs = comparison.runs
    with_trials = sum(bool(run.trials) for run in runs)
    numbers = dict.fromkeys(name for run in runs for name in run.numbers)
    forked = _has_forks(comparison)
    assisted = any(run.sculptor_cost_usd != 0 for run in runs)
    refused = any(run.notes.refused_writes for run in runs)
    rows = []
    for run in runs:
        row = {
            "run": run.name,
            "arm": run.arm,
            "start": run.start.label,
            "turns": f"{run.turns:,}",
            "presses": f"{run.presses:,}",
        }
        if with_trials:
            row["retention"] = _number(run.retention, "{:z.2f}")
            row["right"] = str(run.trials.right) if run.trials else "-"
        if with_trials < len(runs):
            row["milestones"] = _number(run.reached, "{}")
            row["places"] = _number(run.places, "{}")
            row["stalled"] = _stalled(run)
        for name in numbers:
            value = run.gained(name) if forked else run.final(name)
            row[f"{name}, {'gained' if forked else 'at the end'}"] = _number(value, "{:,}")
        row["notes"] = str(run.notes.updates)
        row["player" if assisted else "cost"] = dollars(run.player_cost_usd)
        if assisted:
            row["sculptor"] = dollars(run.sculptor_cost_usd)
        if refused:
            row["writes refused"] = _number(run.notes.refused_writes, "{:,}")
        row["end"] = _end(run)
        rows.append(list(row.values()))
    heads = list(row)
    return TextTable("Runs", heads, rows, heads[3:-1], runs=[run.path for run in runs])


def _has_forks(comparison: Comparison) -> bool:
    """A fork is measured from its fork on, so what its parent counted is taken off."""
    return any(run.start.turn for run in comparison.runs)


def _stalled(run: RunFigures) -> str:
    if run.stalled_share is None and run.stalls:
        return f"at least {sum(stall.turns for stall in run.stalls) / run.turns:.0%}"
    return _number(run.stalled_share, "{:.0%}")


def _end(run: RunFigures) -> str:
    marks = {
        "censored": run.censored,
        "a copy": run.copy_of,
        "a pilot": run.pilot_of,
        "left out": run.cut_short,
    }
    return ", ".join(dict.fromkeys([run.status, *run.labels, *filter(marks.get, marks)]))


def _differences(comparison: Comparison) -> TextTable:
    rows = []
    for difference in comparison.differences:
        arms_of = defaultdict(list)
        for arm, value in difference.values.items():
            arms_of[value].append(arm)
        for value, arms in arms_of.items():
            some = "; ".join(arms) if len(arms) < _MOST_COLUMNS else f"{len(arms)} arms"
            rows.append([difference.what, one_line(value, 80), some])
    return TextTable("What differs between the arms", ["what", "value", "arms"], rows)


def _arms(comparison: Comparison) -> TextTable:
    """Where each arm is a row, only the first figure keeps its interval, and the lesser ones are left out."""
    runs = counted_by_arm(comparison.runs)
    wide = len(runs) > _MOST_COLUMNS
    labelled = any(arm.labels for arm in comparison.arms)
    arms = []
    for arm in comparison.arms:
        won = f", {arm.won} won" if arm.won and not arm.trials else ""
        cells = {"arm" if wide else "": arm.name, "runs": f"{arm.runs}{won}"}
        if labelled:
            cells["labels"] = ", ".join(arm.labels) or "-"
        arms.append(cells | _means(arm, runs[arm.name], wide, _has_forks(comparison)))
    labels = dict.fromkeys(label for cells in arms for label in cells)
    table = [[label, *(cells.get(label, "-") for cells in arms)] for label in labels]
    heads, *rows = map(list, zip(*table, strict=True) if wide else table)
    return TextTable("Arms: mean for a run (95% interval)", heads, rows)


def _means(arm: ArmFigures, runs: list[RunFigures], few: bool, forked: bool) -> dict[str, str]:
    columns = [column for column in COLUMNS if any(map(column.suits, runs)) and not (few and column.lesser)]
    if arm.measure == TRIALS:
        columns.sort(key=lambda column: column.name != "share_right")
    means = [(column.label, arm.mean(column), column.form) for column in columns]
    when, numbers = ("gained", arm.gained) if forked else ("at the end", arm.numbers)
    means[1:1] = [(f"{name}, {when}", mean, "{:z,.1f}") for name, mean in numbers.items()]
    cells: dict[str, str] = {}
    for label, mean, form in means:
        cells[label] = _interval(mean, form, bare=few and bool(cells))
    if arm.decisions:
        counts = (f"{count:,} {kind}" for kind, count in sorted(arm.decisions.items()))
        cells["sculptor's decisions, in all"] = ", ".join(counts)
    return cells


def _milestones(comparison: Comparison) -> TextTable:
    arms = [arm for arm in comparison.arms if arm.measure not in OF_TRIALS]
    by_arm = [{times.name: times for times in arm.milestones} for arm in arms]
    reached = reached_milestones(arms)
    others = {name for arm in by_arm for name in arm}.difference(reached)
    return TextTable(
        "Turns to each milestone: runs that reached it, and the median (95% interval)",
        ["", *(arm.name for arm in arms)],
        [[name, *(_times(arm.get(name)) for arm in by_arm)] for name in reached],
        footnote=f"No run reached the other {len(others)}." if others else "",
    )


def _times(times: MilestoneTimes | None) -> str:
    if times is None or not times.of:
        return "held" if times else "-"
    share = f"{times.reached}/{times.of}"
    return f"{share}, {_interval(times.turns, '{:,.0f}')}" if times.turns.value else share


def _kinds(comparison: Comparison) -> TextTable:
    shares = {
        arm.name: {**trials.by_kind, "stale": trials.stale, "invented": trials.invented}
        for arm in comparison.arms
        if (trials := arm.trials)
    }
    footnote = "stale: an old answer, where there was one. invented: an answer to what was never told."
    return _shares("Trials right by kind, and two rates of error", shares, footnote)


def _forgetting(comparison: Comparison) -> TextTable:
    runs = [run.trials for arm in counted_by_arm(comparison.runs).values() for run in arm if run.trials]
    counts = (sum(run.by_handoffs[crossed].of for run in runs) for crossed in CROSSED)
    in_all = ", ".join(f"{count:,}" for count in counts if count)
    return _shares(
        "Trials right, by handoffs crossed since the telling",
        {arm.name: arm.trials.by_handoffs for arm in comparison.arms if arm.trials},
        f"All kinds but read, belief and unknown. Trials in all: {in_all}.",
    )


def _causes(comparison: Comparison) -> TextTable:
    arms = {arm.name: arm.wrong_by_cause for arm in comparison.arms if arm.wrong_by_cause}
    met = [cause for cause in CAUSES if any(each[cause] for each in arms.values())]
    rows = [[name, *(f"{each[cause]:.1f}" for cause in met)] for name, each in arms.items() if met]
    heads = [cause.replace("_", " ") for cause in met]
    return TextTable("Wrong answers in a run, by cause", ["arm", *heads], rows, heads)


def _shares(title: str, arms: Mapping[str, Mapping[str, Interval]], footnote: str) -> TextTable:
    met = [name for name in next(iter(arms.values()), ()) if any(each[name].n for each in arms.values())]
    rows = [[arm, *(_number(each[name].value, "{:.0%}") for name in met)] for arm, each in arms.items()]
    return TextTable(title, ["arm", *met], rows if met else [], met, footnote)


def _lines(comparison: Comparison) -> TextTable:
    rows = [
        [
            line.arm,
            f"{'planted' if line.planted else 'struck'}: {one_line(line.text, 60)}",
            _interval(line.lasted, "{:,.0f}"),
            f"{line.to_the_end}/{line.runs}",
            _interval(line.turns_lost, "{:+,.1f}")
            + (f", {line.unfinished} unfinished" if line.unfinished else ""),
        ]
        for line in comparison.lines
    ]
    heads = ["arm", "line", "median turns lasted", "lasted to the end", "turns lost against the control"]
    all_planted = all(line.planted for line in comparison.lines)
    footnote = "" if all_planted else "Of a struck line, it is the absence that lasted."
    return TextTable("Planted and struck lines (95% interval)", heads, rows, footnote=footnote)


def _trends(comparison: Comparison) -> TextTable:
    rows = [
        [
            each.field,
            ", ".join(map(shown, each.values)),
            f"{each.runs} from {each.starts} starts",
            _number(each.correlation, "{:+.2f}"),
            *_significance(each),
        ]
        for each in comparison.trends
    ]
    heads = ["field", "values", "runs", "rank correlation", "p", "Holm's p", "verdict"]
    return TextTable("Permutation test of a trend, among runs that share all else", heads, rows)


def _contrasts(comparison: Comparison) -> TextTable:
    measure = comparison.measure
    form = wording(measure).form
    rows = []
    for each in (each for each in comparison.contrasts if all(each.runs)):
        used = f"{each.runs[0]} paired" if each.design == "paired" else "{} and {}".format(*each.runs)
        games = each.by_game if len(each.by_game) > 1 else {}
        used += ", all games" if games else "".join(f" on {game}" for game in each.by_game)
        span = " to ".join(f"{turns:,}" for turns in dict.fromkeys(each.turns))
        lead = _interval(each.lead, wording(MIXED).form if games else form)
        rows.append([each.first, each.second, used, span, lead, *_significance(each)])
        rows += [
            ["", "", f"{own.n} on {game}", "", _interval(own, form), "", "", ""]
            for game, own in games.items()
        ]
    unit = "trials" if measure in OF_TRIALS else "turns"
    heads = ["arm", "against", "runs", unit, "lead (95% interval)", "p", "Holm's p", "verdict"]
    pooled = any(len(each.by_game) > 1 for each in comparison.contrasts)
    footnote = "Over all games, a lead is in units of each game's usual difference." if pooled else ""
    return TextTable(f"Permutation test: {wording(measure).tested}", heads, rows, footnote=footnote)


def _significance(test: Contrast | Trend) -> list[str]:
    return [_number(test.p, "{:.2g}"), _number(test.p_adjusted, "{:.2g}"), _VERDICTS[test.verdict]]


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else form.format(value)


def _interval(interval: Interval, form: str, bare: bool = False) -> str:
    if interval.value is None:
        return "unknown" if "$" in form else "-"
    if bare or interval.low == interval.high:
        return form.format(interval.value)
    low, high = ("?" if bound is None else form.format(bound) for bound in (interval.low, interval.high))
    return f"{form.format(interval.value)} ({low} to {high})"
