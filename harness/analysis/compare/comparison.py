"""From runs to arms, their figures, and what may be concluded. The run is the unit."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.compare.caveats import Difference, caveats, differences
from harness.analysis.compare.conditions import arm_conditions, name_arms
from harness.analysis.compare.figures import Measured, RunFigures, measure
from harness.analysis.compare.statistics import (
    ALPHA,
    Contrast,
    Interval,
    Progress,
    Verdict,
    contrast_arms,
    mean_interval,
    median_turns,
)
from harness.analysis.compare.trials import mark_trials
from harness.errors import InputError
from harness.record.run import Run

Measure = Literal["milestones", "places"]


class MilestoneTimes(Struct, frozen=True):
    """`reached` by so many `of` the runs that did not hold it at the start, in a median of `turns`."""

    name: str
    reached: int
    of: int
    turns: Interval


class Arm(Struct, frozen=True, kw_only=True):
    """Means over the arm's `runs`, among which no copy or trial counts. The notes figures are per run."""

    name: str
    conditions: dict[str, str]
    labels: list[str]
    runs: int
    won: int
    turns: Interval
    reached: Interval
    milestones: list[MilestoneTimes]
    places: Interval
    stalled_share: Interval
    notes_updates: Interval
    notes_chars: Interval
    notes_survival: Interval
    notes_over_budget: Interval
    notes_refused_writes: Interval
    cost_usd: Interval
    player_cost_usd: Interval
    sculptor_cost_usd: Interval


class Comparison(Struct, frozen=True, kw_only=True):
    """`measure` is what the test counts. `conclusion` and `caveats` are sentences, to be shown together."""

    verdict: Verdict
    conclusion: list[str]
    caveats: list[str]
    measure: Measure
    alpha: float
    contrasts: list[Contrast]
    differences: list[Difference]
    arms: list[Arm]
    runs: list[RunFigures]


def compare(runs: Sequence[Run]) -> Comparison:
    return compare_measured([measure(run) for run in runs])


def compare_measured(measured: Sequence[Measured]) -> Comparison:
    """Measuring reads every screenshot, so whoever compares again and again keeps what `measure` gave."""
    if not measured:
        raise InputError("There are no runs to compare.")
    runs = mark_trials(_assign(measured))
    arms: defaultdict[str, list[RunFigures]] = defaultdict(list)
    for run in runs:
        if run.counted:
            arms[run.arm].append(run)
    courses = {each.figures.path: each.course for each in measured}
    counted = [run for arm in arms.values() for run in arm]
    what, why = _choose_measure(counted)
    progress = {
        name: [
            Progress(run.start, gains(run, what), run.observed, run.won, courses[run.path])
            # Runs from one start pair up in this order, so the longest is never the one left over.
            for run in sorted(arm, key=lambda run: -run.length)
            if "imported" not in run.labels
        ]
        for name, arm in arms.items()
    }
    contrasts = contrast_arms(progress)
    verdicts = {contrast.verdict for contrast in contrasts}
    order: list[Verdict] = ["differs", "no_difference_shown"]
    return Comparison(
        verdict=next((verdict for verdict in order if verdict in verdicts), "descriptive"),
        conclusion=_conclude(contrasts, what),
        caveats=[*why, *caveats(runs, courses, contrasts)],
        measure=what,
        alpha=ALPHA,
        contrasts=contrasts,
        differences=differences(arms),
        arms=[_summarise(name, arm) for name, arm in arms.items()],
        runs=runs,
    )


def gains(run: RunFigures, what: Measure) -> list[int]:
    return run.milestone_turns if what == "milestones" else run.place_turns


def _assign(measured: Sequence[Measured]) -> list[RunFigures]:
    """Put each run in its arm, and mark those that only repeat another."""
    conditions = arm_conditions(
        [(each.figures.conditions, each.figures.start, each.arm) for each in measured]
    )
    distinct = list({id(each): each for each in conditions}.values())
    names = {id(arm): name for arm, name in zip(distinct, name_arms(distinct), strict=True)}
    originals: defaultdict[tuple[str, object], list[Measured]] = defaultdict(list)
    runs = []
    longest_first = sorted(
        zip(measured, conditions, strict=True), key=lambda pair: (-len(pair[0].course), pair[0].created)
    )
    for each, arm in longest_first:
        run = replace(each.figures, arm=names[id(arm)], conditions=arm)
        kin = originals[run.arm, run.start.key]
        repeated = (other for other in kin if run.turns and other.course[: run.turns] == each.course)
        if original := next(repeated, None):
            run = replace(run, copy_of=original.figures.name)
        else:
            kin.append(each)
        runs.append(((run.arm, run.start.parent or "", run.start.turn, run.start.seed, each.created), run))
    return [run for _, run in sorted(runs, key=lambda entry: entry[0])]


def _choose_measure(runs: list[RunFigures]) -> tuple[Measure, list[str]]:
    """The choice ignores which arm a run is in, so it cannot favour one."""
    played = [run for run in runs if "imported" not in run.labels] or runs
    scales = {tuple(each.name for each in run.milestones or ()) for run in played}
    files = {(run.conditions["ROM"], run.conditions["milestones"]) for run in played}
    if len(scales) > 1 or len(files) > len(dict(files)):
        why = "The runs were not all scored alike (--milestones FILE would do that)"
    elif scales == {()}:
        why = "These runs have no milestones"
    elif not any(run.reached for run in played):
        why = "No run reached a milestone"
    else:
        return "milestones", []
    return "places", [f"{why}, so progress is measured in places seen."]


def _summarise(name: str, runs: list[RunFigures]) -> Arm:
    """A run that never played has nothing to add to a mean, unless the arm has no other."""
    played = [run for run in runs if run.turns] or runs
    goals = len(runs[0].milestones or ())
    survival = [run.notes.survival for run in played if run.notes.survival is not None]
    return Arm(
        name=name,
        conditions=runs[0].conditions,
        labels=runs[0].labels,
        runs=len(runs),
        won=sum(run.won for run in runs),
        turns=mean_interval([run.turns for run in played]),
        reached=mean_interval([run.reached for run in played], most=goals),
        milestones=[_times(index, runs) for index in range(goals)],
        places=mean_interval([run.places for run in played]),
        stalled_share=mean_interval([run.stalled_share for run in played], most=1),
        notes_updates=mean_interval([run.notes.updates for run in played]),
        notes_chars=mean_interval([run.notes.mean_chars for run in played]),
        notes_survival=mean_interval(survival, most=1),
        notes_over_budget=mean_interval([run.notes.over_budget for run in played]),
        notes_refused_writes=mean_interval([run.notes.refused_writes for run in played]),
        cost_usd=mean_interval([run.cost_usd for run in played]),
        player_cost_usd=mean_interval([run.player_cost_usd for run in played]),
        sculptor_cost_usd=mean_interval([run.sculptor_cost_usd for run in played]),
    )


def _times(index: int, runs: list[RunFigures]) -> MilestoneTimes:
    scores = [(run.milestones[index], run.observed) for run in runs if run.milestones]
    reached = [score.turn for score, _ in scores if score.turn is not None]
    censored = [observed for score, observed in scores if score.turn is None and not score.held_at_start]
    total = len(reached) + len(censored)
    return MilestoneTimes(scores[0][0].name, len(reached), total, median_turns(reached, censored))


def _conclude(contrasts: list[Contrast], what: Measure) -> list[str]:
    if not contrasts:
        return ["There is one arm, so the result is descriptive."]
    sentences = []
    for each in contrasts:
        if each.verdict == "differs" and each.lead.value:
            ahead, behind = (each.first, each.second)[:: 1 if each.lead.value > 0 else -1]
            sentences.append(
                f"{ahead} is ahead of {behind}, by {abs(each.lead.value):.2f} {what} on average "
                f"(p = {each.p_adjusted:.2g})."
            )
    among = "other arms" if sentences else "arms"
    if undecided := [each for each in contrasts if each.verdict == "no_difference_shown"]:
        sentences.append(
            f"No difference between the {among} is shown, which does not show that there is none."
        )
    if few := [each for each in contrasts if each.verdict == "descriptive"]:
        which = "The result" if len(few) == len(contrasts) else f"For {len(few)} of the contrasts, the result"
        sentences.append(
            f"{which} is descriptive: too few runs can be compared. Showing any difference takes at least "
            f"{max(each.runs_needed for each in few)} runs in each arm, from the same starts."
        )
    if for_power := [each.runs_for_power for each in undecided + few if each.runs_for_power]:
        lead = "clearest lead" if len(for_power) > 1 else "lead"
        sentences.append(
            f"If the {lead} left open here is real, about {min(for_power):,} runs in each arm would show it "
            "four times in five."
        )
    return sentences
