"""What else could explain a difference, and what is less evidence than it looks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from msgspec import Struct

from harness.analysis.compare.arms import shown
from harness.analysis.compare.contrasts import Contrast
from harness.analysis.compare.figures import GAVE_UP, RunFigures
from harness.analysis.compare.serving import Part

_MOST_NAMED = 4

# By the runs' paths.
Courses = Mapping[str, bytes]


class Difference(Struct, frozen=True):
    """Something that is not the same in all arms, with its value in each."""

    what: str
    values: dict[str, str]


def differences(arms: Mapping[str, list[RunFigures]]) -> list[Difference]:
    described = {
        name: {
            **runs[0].conditions,
            **{field: shown(value) for field, value in runs[0].varied.items()},
            "start": _listed(run.start.label for run in runs),
            "turn limit": _listed(str(run.turn_limit or "unknown") for run in runs),
            "early ends": _listed(run.status for run in runs if _ended_early(run)) or "none",
            "served by": _servers(runs) or "not reported",
        }
        for name, runs in arms.items()
    }
    found = []
    for what in next(iter(described.values())):
        values = {name: arm[what] for name, arm in described.items()}
        distinct = len(set(values.values()))
        if what == "start":
            distinct = len({frozenset(run.start.key for run in runs) for runs in arms.values()})
        # A model's id is worth a line only where its name does not tell it.
        if what == "model id" and distinct == len({(arm["model"]) for arm in described.values()}):
            continue
        if what == "rule fingerprint" and _named_in_full(arms.values()):
            continue
        if what == "served by" and all(map(_served_as_asked, arms.values())):
            continue
        if distinct > 1:
            found.append(Difference(what, values))
    return found


def _named_in_full(arms: Iterable[list[RunFigures]]) -> bool:
    """Whether a rule's name and its varied fields tell all that the fingerprints would."""
    rules = {
        (run.conditions["rule"], *run.varied.values(), run.conditions["rule fingerprint"]) for run, *_ in arms
    }
    return all(len(rule) > 2 for rule in rules) and len({rule[:-1] for rule in rules}) == len(rules)


def _servers(runs: list[RunFigures]) -> str:
    return "; ".join(sorted({name for run in runs for name in run.servers("player")}))


def _served_as_asked(runs: list[RunFigures]) -> bool:
    return _servers(runs) in ("", runs[0].conditions["model id"].partition("/")[2])


def caveats(runs: list[RunFigures], courses: Courses, contrasts: list[Contrast]) -> list[str]:
    counted = [run for run in runs if run.counted]
    return [
        *_on_copies(runs, courses),
        *_on_kinship(counted),
        *_on_endings(counted),
        *_on_models(counted),
        *_on_serving(counted),
        *_on_gaps(counted),
        *_on_pairing(counted, contrasts),
    ]


def _on_models(runs: list[RunFigures]) -> Iterator[str]:
    if failed := [f"{run.name} ({run.failed_decisions})" for run in runs if run.failed_decisions]:
        yield f"Decisions of the sculptor failed, and counted as passes: {_listed(failed)}."
    if external := [run.name for run in runs if "external" in run.labels]:
        yield f"An external player may have remembered more than the rule showed it: {_listed(external)}."
    for arm, uncovered in {run.arm: run.beyond_the_budget for run in runs if run.beyond_the_budget}.items():
        yield f"In {arm}, memory_bytes does not cover {uncovered}."
    price_lists = Counter(model for model, _ in {(run.conditions["model"], run.prices) for run in runs})
    if repriced := sorted(model for model, count in price_lists.items() if count > 1):
        yield f"The costs of one model were counted at different prices: {_listed(repriced)}."


def _on_serving(runs: list[RunFigures]) -> Iterator[str]:
    changed = []
    for run in runs:
        if changes := [each for each in run.served_by if each.before]:
            first = changes[0]
            more = f", the first of {len(changes):,} changes" if len(changes) > 1 else ""
            changed.append(
                f"{run.name} ({first.part}: {first.before}, then {first.name} from turn {first.turn}{more})"
            )
    if changed:
        yield f"The model that served a run changed within it: {_listed(changed)}."
    asked_for: dict[Part, str] = {"player": "model id", "sculptor": "assistance"}
    for part, condition in asked_for.items():
        served: defaultdict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        for run in runs:
            if names := run.servers(part):
                served[run.conditions[condition]].setdefault(names, run.name)
        for model, examples in served.items():
            if len(examples) > 1:
                ways = _listed(f"{' and '.join(names)} (as in {name})" for names, name in examples.items())
                yield f"Runs that asked for {model} were not all served by the same model: {ways}."


def _on_gaps(runs: list[RunFigures]) -> Iterator[str]:
    refused = [
        f"{run.name} ({count:,} of {count + run.notes.updates:,})"
        for run in runs
        if (count := run.notes.refused_writes)
    ]
    if refused:
        yield f"The rule refused writes of the notes: {_listed(refused)}."
    for known, effect in (False, "are unknown"), (True, "may be slightly low"):
        blind = [
            f"{run.name} ({run.turns_without_screenshot:,} of {run.turns:,})"
            for run in runs
            if run.turns_without_screenshot and not run.trials and (run.stalled_turns is not None) == known
        ]
        if blind:
            yield f"Turns have no screenshot, so places seen and turns stalled {effect}: {_listed(blind)}."


def _on_copies(runs: list[RunFigures], courses: Courses) -> Iterator[str]:
    if copies := [f"{run.name} (of {run.copy_of})" for run in runs if run.copy_of]:
        yield f"A run that repeats another turn for turn is no new evidence. Not counted: {_listed(copies)}."
    if pilots := [f"{run.name} (for {run.trial_of})" for run in runs if run.trial_of]:
        yield f"A short run beside a full one from the same start is a pilot. Not counted: {_listed(pilots)}."
    played: defaultdict[str, Counter[bytes]] = defaultdict(Counter)
    for run in runs:
        if run.counted and run.turns:
            played[run.arm][courses[run.path]] += 1
    if alike := [arm for arm, counts in played.items() if max(counts.values()) > 1]:
        yield f"Different seeds gave the same play, which the test does not count twice: {_listed(alike)}."
    twins = [f"{one} and {other}" for one, other in combinations(played, 2) if played[one] == played[other]]
    if twins:
        yield f"These arms played exactly alike, so what sets them apart had no effect: {_listed(twins)}."


def _on_kinship(runs: list[RunFigures]) -> Iterator[str]:
    families: defaultdict[str, list[RunFigures]] = defaultdict(list)
    for run in runs:
        families[run.start.root].append(run)
    related = [family for family in families.values() if len(family) > 1]
    if any(run.start.parent for run in runs):
        yield "A fork is measured from its fork on. What it inherited counts for nothing, its cost included."
    if related:
        parents = _listed(run.start.parent for family in related for run in family if run.start.parent)
        yield (
            f"{sum(map(len, related))} runs share their past with another ({parents}). They are not "
            "independent playthroughs: what they show holds for those moments, not for the whole game."
        )
    elif len(runs) > 2 and len({run.start.key for run in runs}) == 1:
        yield f"All runs have one start ({runs[0].start.label}), and what they show holds for that start."


def _on_endings(runs: list[RunFigures]) -> Iterator[str]:
    early = [run for run in runs if _ended_early(run)]
    if cut := [f"{run.name} ({run.status})" for run in early if run.status not in GAVE_UP]:
        yield f"Stopped before the turn limit, and censored there: {_listed(cut)}."
    if gave_up := [f"{run.name} ({run.status})" for run in early if run.status in GAVE_UP]:
        yield f"Gave up, and taken to gain nothing more up to the turn limit: {_listed(gave_up)}."
    if len({run.observed for run in runs if not run.won}) > 1:
        yield (
            "The runs differ in length, so their totals are not comparable. The test and the medians allow "
            "for that."
        )
    if held := sum(any(each.held_at_start for each in run.milestones or ()) for run in runs):
        yield f"{held} of the runs held milestones at the start, which are not counted as reached."


def _on_pairing(runs: list[RunFigures], contrasts: Sequence[Contrast]) -> Iterator[str]:
    if any("imported" in run.labels for run in runs):
        yield "Imported runs were played by another harness from an unknown start, and are never tested."
    sizes = Counter(run.arm for run in runs if "imported" not in run.labels)
    if contrasts and any(
        each.runs != (sizes[each.first], sizes[each.second])
        for each in contrasts
        if not each.by_game and sizes[each.first] and sizes[each.second]
    ):
        yield "The test leaves out runs that barely played, repeat others or have no counterpart."


def _ended_early(run: RunFigures) -> bool:
    return run.status not in ("turn_limit", "won", "imported")


def _listed(items: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(items))
    more = f"; and {len(distinct) - _MOST_NAMED} more" if len(distinct) > _MOST_NAMED else ""
    return "; ".join(distinct[:_MOST_NAMED]) + more
