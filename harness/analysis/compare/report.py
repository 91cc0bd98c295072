"""A comparison in tables and sentences, which the command line and the viewer only lay out."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec import Struct

from harness.analysis.compare.answers import CROSSED, KINDS
from harness.analysis.compare.arms import shown
from harness.analysis.compare.comparison import MIXED, Comparison
from harness.analysis.compare.conditions import rom_name
from harness.analysis.compare.contrasts import Contrast, Verdict
from harness.analysis.compare.figures import RunFigures
from harness.analysis.compare.intervals import Interval
from harness.analysis.compare.line_costs import LineCost
from harness.analysis.compare.means import Arm, MilestoneTimes, TrialShares
from harness.analysis.compare.scores import TRIALS
from harness.common.terminal import dollars, one_line

_VERDICTS = {"differs": "differs", "no_difference_shown": "not shown", "descriptive": "descriptive"}
# More arms than this do not fit side by side, so each gets a row.
_MOST_COLUMNS = 4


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


def report(comparison: Comparison, brief: bool = False) -> Report:
    """A table that is added here appears in both places, unless it has no rows."""
    makers = [
        *([] if brief else [_runs, _differences]),
        _arms,
        _milestones,
        _kinds,
        _forgetting,
        _lines,
        _trends,
        _contrasts,
    ]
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
        "presses": lambda run: f"{run.presses:,}",
    }
    if any(run.trials for run in runs):
        columns["right"] = lambda run: (
            f"{run.trials.right.count}/{run.trials.right.of}" if run.trials else "-"
        )
    if not all(run.trials for run in runs):
        columns["milestones"] = lambda run: _number(run.reached, "{}")
        columns["places"] = lambda run: _number(run.places, "{}")
        columns["stalled"] = _stalled
    for name in dict.fromkeys(name for run in runs for name in run.numbers):
        columns[f"{name}, at the end"] = partial(_final, name)
    columns["notes"] = lambda run: str(run.notes.updates)
    columns["player" if assisted else "cost"] = lambda run: dollars(run.player_cost_usd)
    if assisted:
        columns["sculptor"] = lambda run: dollars(run.sculptor_cost_usd)
    if any(run.notes.refused_writes for run in runs):
        columns["writes refused"] = lambda run: _number(run.notes.refused_writes, "{:,}")
    columns["end"] = _end
    rows = [[cell(run) for cell in columns.values()] for run in runs]
    return Table("Runs", list(columns), rows, figures=list(columns)[3:-1], runs=[run.path for run in runs])


def _final(number: str, run: RunFigures) -> str:
    return _number(run.final(number), "{:,}")


def _stalled(run: RunFigures) -> str:
    if run.stalled_share is None and run.stalls:
        return f"at least {sum(stall.turns for stall in run.stalls) / run.turns:.0%}"
    return _number(run.stalled_share, "{:.0%}")


def _end(run: RunFigures) -> str:
    uncounted = "a copy" if run.copy_of else "a pilot" if run.trial_of else ""
    words = [run.status, *run.labels, "censored" if run.censored else "", uncounted]
    return ", ".join(dict.fromkeys(filter(None, words)))


def _arms(comparison: Comparison) -> Table:
    """Where each arm is a row, only the first figure keeps its interval, and the lesser ones are left out."""
    arms = comparison.arms
    wide = len(arms) > _MOST_COLUMNS
    figures = [_arm_figures(arm, wide) for arm in arms]
    names = list(dict.fromkeys(name for each in figures for name in each))
    cells = [
        [
            "runs",
            *(f"{arm.runs}" + (f", {arm.won} won" if arm.won and not arm.trials else "") for arm in arms),
        ]
    ]
    if any(arm.labels for arm in arms):
        cells.append(["labels", *(", ".join(arm.labels) or "-" for arm in arms)])
    cells += [[name, *(each.get(name, "-") for each in figures)] for name in names]
    table = [["arm" if wide else "", *(arm.name for arm in arms)], *cells]
    heads, *rows = map(list, zip(*table, strict=True) if wide else table)
    return Table("Arms: mean for a run (95% interval)", heads, rows)


def _arm_figures(arm: Arm, few: bool) -> dict[str, str]:
    main = {f"{name}, at the end": (mean, "{:,.0f}") for name, mean in arm.numbers.items()}
    if arm.trials:
        main = {"trials right": (arm.trials.right, "{:.1%}"), **main}
    else:
        main = {"milestones reached": (arm.reached, "{:.1f}"), **main, "places seen": (arm.places, "{:,.1f}")}
        main["turns stalled"] = (arm.stalled_share, "{:.0%}")
    main |= {"turns": (arm.turns, "{:,.0f}"), "presses": (arm.presses, "{:,.0f}")}
    main["notes, characters"] = (arm.notes_chars, "{:,.0f}")
    lesser = {
        "notes updates": (arm.notes_updates, "{:,.0f}"),
        "notes kept by a rewrite": (arm.notes_survival, "{:.0%}"),
        "notes over budget": (arm.notes_over_budget, "{:,.1f}"),
        "notes writes refused": (arm.notes_refused_writes, "{:,.1f}"),
    }
    every = main | ({} if few else lesser) | {"cost": (arm.cost_usd, "${:,.2f}")}
    if "assisted" in arm.labels and not few:
        every["cost, player"] = (arm.player_cost_usd, "${:,.2f}")
        every["cost, sculptor"] = (arm.sculptor_cost_usd, "${:,.2f}")
    cells = {
        name: _interval(Interval(mean.value, None, None, mean.n) if few and place else mean, form)
        for place, (name, (mean, form)) in enumerate(every.items())
    }
    decisions = ", ".join(f"{count:,} {kind}" for kind, count in sorted(arm.decisions.items()))
    return cells | ({"sculptor's decisions, in all": decisions} if decisions else {})


def _kinds(comparison: Comparison) -> Table:
    def shares(trials: TrialShares) -> dict[str, Interval]:
        return {**trials.by_kind, "stale": trials.stale, "invented": trials.invented}

    footnote = "stale: an old answer, where there was one. invented: an answer to what was never told."
    return _shares(
        comparison,
        "Trials right by kind, and two rates of error",
        (*KINDS, "stale", "invented"),
        shares,
        footnote,
    )


def _forgetting(comparison: Comparison) -> Table:
    title = "Trials right, by handoffs crossed since the telling"
    runs = [run.trials for run in comparison.runs if run.trials and run.counted]
    counts = (sum(run.by_handoffs[crossed].of for run in runs) for crossed in CROSSED)
    footnote = (
        f"All kinds but read, belief and unknown. Trials in all: {', '.join(f'{n:,}' for n in counts if n)}."
    )
    return _shares(comparison, title, CROSSED, lambda trials: trials.by_handoffs, footnote)


def _shares(
    comparison: Comparison,
    title: str,
    names: tuple[str, ...],
    shares: Callable[[TrialShares], Mapping[str, Interval]],
    footnote: str = "",
) -> Table:
    arms = {arm.name: shares(arm.trials) for arm in comparison.arms if arm.trials}
    met = [name for name in names if any(each[name].n for each in arms.values())]
    rows = [[arm, *(_number(each[name].value, "{:.0%}") for name in met)] for arm, each in arms.items()]
    return Table(title, ["arm", *met], rows if met else [], figures=met, footnote=footnote)


def _lines(comparison: Comparison) -> Table:
    def row(line: LineCost) -> list[str]:
        lost = _interval(line.turns_lost, "{:+,.1f}") + (
            f", {line.unfinished} unfinished" if line.unfinished else ""
        )
        text = f"{'planted' if line.planted else 'struck'}: {one_line(line.text, 60)}"
        return [line.arm, text, _interval(line.lasted, "{:,.0f}"), f"{line.to_the_end}/{line.runs}", lost]

    return Table(
        "Planted and struck lines (95% interval)",
        ["arm", "line", "median turns that it lasted", "lasted to the end", "turns lost against the control"],
        list(map(row, comparison.lines)),
        footnote="Of a struck line, it is the absence that lasted."
        * any(not each.planted for each in comparison.lines),
    )


def _trends(comparison: Comparison) -> Table:
    rows = [
        [
            each.field,
            ", ".join(map(shown, each.values)),
            f"{each.runs} from {each.starts} starts",
            _number(each.correlation, "{:+.2f}"),
            *(_number(p, "{:.2g}") for p in (each.p, each.p_adjusted)),
            _VERDICTS[each.verdict],
        ]
        for each in comparison.trends
    ]
    heads = ["field", "values", "runs", "rank correlation", "p", "Holm's p", "verdict"]
    return Table("Permutation test of a trend, among runs that share all else", heads, rows)


def _milestones(comparison: Comparison) -> Table:
    arms = [arm for arm in comparison.arms if arm.measure != TRIALS]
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
    measure = comparison.measure
    forms = {rom_name(arm.conditions["ROM"]): _lead_form(arm.measure) for arm in comparison.arms}

    def rows(each: Contrast) -> list[list[str]]:
        used = f"{each.runs[0]} paired" if each.design == "paired" else "{} and {}".format(*each.runs)
        only = min(each.by_game) if len(each.by_game) == 1 else ""
        whole = [
            each.first,
            each.second,
            f"{used} on {only}" if only else f"{used}, all games" if each.by_game else used,
            " to ".join(f"{turns:,}" for turns in dict.fromkeys(each.turns)),
            _interval(each.lead, forms.get(only) or _lead_form("" if each.by_game else measure)),
            _number(each.p, "{:.2g}"),
            _number(each.p_adjusted, "{:.2g}"),
            _VERDICTS[each.verdict],
        ]
        games = [
            [
                "",
                "",
                f"{lead.n} on {game}",
                "",
                _interval(lead, forms.get(game, _lead_form(measure))),
                "",
                "",
                "",
            ]
            for game, lead in each.by_game.items()
        ]
        return [whole] if only else [whole, *games]

    pooled = any(len(each.by_game) > 1 for each in comparison.contrasts)
    what = "the share right, over the trials that both met"
    if measure != TRIALS:
        what = (
            f"{'progress' if measure == MIXED else measure} ahead, averaged over the turns that both played"
        )
    return Table(
        f"Permutation test: {what}",
        [
            "arm",
            "against",
            "runs",
            "trials" if measure == TRIALS else "turns",
            "lead (95% interval)",
            "p",
            "Holm's p",
            "verdict",
        ],
        [row for each in comparison.contrasts if all(each.runs) for row in rows(each)],
        footnote="Over all games, a lead is in units of each game's usual difference." if pooled else "",
    )


def _lead_form(measure: str) -> str:
    return "{:+.1%}" if measure == TRIALS else "{:+.2f}"


def _differences(comparison: Comparison) -> Table:
    rows = []
    for difference in comparison.differences:
        arms_of: dict[str, list[str]] = {}
        for arm, value in difference.values.items():
            arms_of.setdefault(value, []).append(arm)
        rows += [[difference.what, one_line(value, 80), _some(arms)] for value, arms in arms_of.items()]
    return Table("What differs between the arms", ["what", "value", "arms"], rows)


def _some(arms: list[str]) -> str:
    return "; ".join(arms) if len(arms) < _MOST_COLUMNS else f"{len(arms)} arms"


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else form.format(value)


def _interval(interval: Interval, form: str) -> str:
    if interval.value is None:
        return "unknown" if "$" in form else "-"
    if interval.low == interval.high:
        return form.format(interval.value)
    low, high = ("?" if bound is None else form.format(bound) for bound in (interval.low, interval.high))
    return f"{form.format(interval.value)} ({low} to {high})"
