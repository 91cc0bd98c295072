"""What else could explain a difference, and what is less evidence than it looks.

A caveat is a sentence, and whatever it names. One that has nothing to name is not said.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations

from harness.analysis.compare.contrasts import Contrast
from harness.analysis.compare.differences import listed
from harness.analysis.compare.figures import RunFigures
from harness.analysis.compare.serving import ServedRole
from harness.analysis.scorecard import COMPLETE, GAVE_UP

# For each sentence, what it says of a run to which it applies.
Caveats = dict[str, Callable[[RunFigures], object]]

_ON_ANY_RUN: Caveats = {
    "A run that repeats another turn for turn is no new evidence. Not counted": lambda run: (
        run.copy_of and f"of {run.copy_of}"
    ),
    "A short run beside a full one from the same start is a pilot. Not counted": lambda run: (
        run.pilot_of and f"for {run.pilot_of}"
    ),
    "A run that was cut short lacks turns that the others have. Not counted": lambda run: (
        run.cut_short and f"{run.status} after {run.turns:,} turns"
    ),
    "A run that went further than the others counts only as far as they did": lambda run: (
        run.shared_part and f"{run.shared_part.turn_limit:,} turns"
    ),
    "There is no retention": lambda run: run.status in COMPLETE and (run.unscored or "").rstrip("."),
}
_ON_A_COUNTED_RUN: Caveats = {
    "Stopped before the turn limit, and censored there": lambda run: (
        run.ended_early and run.status not in GAVE_UP and run.status
    ),
    "Gave up, and taken to gain nothing more up to the turn limit": lambda run: (
        run.status in GAVE_UP and run.status
    ),
    "Trials that were due and not answered earn nothing": lambda run: (
        run.trials and _part(run.trials.right.of - len(run.trials.asked), run.trials.right.of)
    ),
    "Handoffs failed": lambda run: run.failed_handoffs,
    "Tools were called that the rule does not have": lambda run: run.unknown_tool_calls,
    "Decisions of the sculptor failed, and counted as passes": lambda run: run.failed_decisions,
    "An external player may have remembered more than the rule showed it": lambda run: (
        "external" in run.labels
    ),
    "The model that served a run changed within it": lambda run: _change_of_server(run),
    "The rule refused writes of the notes": lambda run: (
        (count := run.notes.refused_writes) and _part(count, count + run.notes.updates)
    ),
    "Turns have no screenshot, so places seen and turns stalled are unknown": lambda run: (
        not run.trials and run.stalled_turns is None and _part(run.turns_without_screenshot, run.turns)
    ),
    "Turns have no screenshot, so places seen and turns stalled may be slightly low": lambda run: (
        run.stalled_turns is not None and _part(run.turns_without_screenshot, run.turns)
    ),
}


def caveats(runs: list[RunFigures], courses: Mapping[str, bytes], contrasts: list[Contrast]) -> list[str]:
    """`courses` are by the runs' paths."""
    counted = [run.shared_part or run for run in runs if run.counted]
    return [
        *_on_runs(_ON_ANY_RUN, runs),
        *_on_like_play(counted, courses),
        *_on_kinship(counted),
        *_on_runs(_ON_A_COUNTED_RUN, counted),
        *_on_arms(counted),
        *_on_the_test(counted, contrasts),
    ]


def _naming(sentence: str, names: list[str]) -> list[str]:
    return [f"{sentence}: {listed(names)}."] if names else []


def _on_runs(sentences: Caveats, runs: list[RunFigures]) -> Iterator[str]:
    for sentence, detail in sentences.items():
        found = [(run.name, said) for run in runs if (said := detail(run))]
        yield from _naming(sentence, [name if said is True else f"{name} ({said})" for name, said in found])


def _part(count: int, whole: int) -> str:
    return f"{count:,} of {whole:,}" if count else ""


def _change_of_server(run: RunFigures) -> str:
    if not (changes := [each for each in run.served_by if each.before]):
        return ""
    first = changes[0]
    more = f", the first of {len(changes):,} changes" if len(changes) > 1 else ""
    return f"{first.part}: {first.before}, then {first.name} from turn {first.turn}{more}"


def _on_like_play(runs: list[RunFigures], courses: Mapping[str, bytes]) -> Iterator[str]:
    played: defaultdict[str, Counter[bytes]] = defaultdict(Counter)
    for run in runs:
        if run.turns:
            played[run.arm][courses[run.path]] += 1
    alike = [arm for arm, counts in played.items() if max(counts.values()) > 1]
    yield from _naming("Different seeds gave the same play, which the test does not count twice", alike)
    twins = [f"{one} and {other}" for one, other in combinations(played, 2) if played[one] == played[other]]
    yield from _naming("These arms played exactly alike, so what sets them apart had no effect", twins)


def _on_kinship(runs: list[RunFigures]) -> Iterator[str]:
    families = Counter(run.start.root for run in runs)
    if any(run.start.parent for run in runs):
        yield "A fork is measured from its fork on. What it inherited counts for nothing, its cost included."
    if related := [run.start for run in runs if families[run.start.root] > 1]:
        parents = listed(start.parent for start in related if start.parent)
        yield (
            f"{len(related)} runs share their past with another ({parents}). They are not "
            "independent playthroughs: what they show holds for those moments, not for the whole game."
        )
    elif len(runs) > 2 and len({run.start.key for run in runs}) == 1:
        yield f"All runs have one start ({runs[0].start.label}), and what they show holds for that start."


def _on_arms(runs: list[RunFigures]) -> Iterator[str]:
    if len({run.observed for run in runs if not run.won}) > 1:
        yield (
            "The runs differ in length, so their totals are not comparable. The test and the medians allow "
            "for that."
        )
    if held := sum(any(each.held_at_start for each in run.milestones or ()) for run in runs):
        yield f"{held} of the runs held milestones at the start, which are not counted as reached."
    yield from _naming(
        "Under an earlier edition of the rule, a failed handoff kept the conversation. "
        "So these arms had more in context than a window holds",
        [run.arm for run in runs if run.conversations_kept],
    )
    for arm, uncovered in {run.arm: run.beyond_the_budget for run in runs if run.beyond_the_budget}.items():
        yield f"In {arm}, memory_bytes does not cover {uncovered}."
    price_lists = Counter(model for model, _ in {(run.conditions["model"], run.prices) for run in runs})
    repriced = sorted(model for model, count in price_lists.items() if count > 1)
    yield from _naming("The costs of one model were counted at different prices", repriced)
    asked_for: dict[ServedRole, str] = {"player": "model id", "sculptor": "assistance"}
    for part, condition in asked_for.items():
        served: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for run in runs:
            if names := run.servers(part):
                served[run.conditions[condition]].setdefault(" and ".join(names), run.name)
        for model, examples in served.items():
            if len(examples) > 1:
                ways = [f"{servers} (as in {name})" for servers, name in examples.items()]
                yield from _naming(f"Runs that asked for {model} were not all served by the same model", ways)


def _on_the_test(runs: list[RunFigures], contrasts: list[Contrast]) -> Iterator[str]:
    editions = {run.conditions["ROM"]: run.start.game for run in runs if run.trials}
    yield from _naming(
        "These editions of a game deal different questions, so their runs are never paired",
        [rom for rom, game in editions.items() if list(editions.values()).count(game) > 1],
    )
    if any("imported" in run.labels for run in runs):
        yield "Imported runs were played by another harness from an unknown start, and are never tested."
    sizes = Counter(run.arm for run in runs if "imported" not in run.labels)
    if any(
        each.runs != (sizes[each.first], sizes[each.second])
        for each in contrasts
        if not each.by_game and sizes[each.first] and sizes[each.second]
    ):
        yield "The test leaves out runs that barely played, repeat others or have no counterpart."
