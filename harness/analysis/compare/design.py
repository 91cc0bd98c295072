"""What is tested against what, and the correction that keeps the chance of any false claim at 5%."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.compare.arms import GAME, Treatment, as_number, name_all
from harness.analysis.compare.contrasts import Contrast, ContrastTest, Stratum
from harness.analysis.compare.intervals import ALPHA
from harness.analysis.compare.measures import Progress
from harness.analysis.compare.trends import AlongAxis, Trend, TrendTest
from harness.common.files import suggestion
from harness.errors import InputError

_FEWEST_VALUES_FOR_A_TREND = 3

# The names of arms, by the name of their series.
ArmsBySeries = dict[str, list[str]]
ByArm = Mapping[str, list[Progress]]


class Axis(Struct, frozen=True):
    """A numeric field that was varied, and the arms of each series along it."""

    field: str
    series: ArmsBySeries


class Design:
    """Arms that differ only in their game, or along a numeric axis, form a series and are tested as one.

    `games` has each arm's game, or "" if games are not pooled.
    """

    def __init__(self, arms: Mapping[str, Treatment]) -> None:
        self._arms = arms
        games = {name: ", ".join(arm.conditions[what] for what in GAME) for name, arm in arms.items()}
        pooled = sum(count > 1 for count in Counter(games.values()).values()) > 1
        self._aside = GAME if pooled else ()
        # The ROM's name will do, unless two games share it.
        roms = {games[name]: arm.rom_name for name, arm in arms.items()}
        labels = {game: rom if list(roms.values()).count(rom) == 1 else game for game, rom in roms.items()}
        self.games = {name: labels[game] if pooled else "" for name, game in games.items()}
        varied = [Axis(field, self._series((), [field])) for field in next(iter(arms.values())).varied]
        self.axes = [axis for axis in varied if self._points(axis) > 1]

    def test(self, progress: ByArm, baseline: str | None) -> tuple[list[Contrast], list[Trend]]:
        axes = [axis for axis in self.axes if self._points(axis) >= _FEWEST_VALUES_FOR_A_TREND]
        contrasts = self._contrasts(progress, [axis.field for axis in axes], baseline)
        return with_holm(contrasts, [self._trend(progress, axis) for axis in axes])

    def _series(self, conditions: Collection[str], fields: Collection[str]) -> ArmsBySeries:
        """The arms that differ only in these."""
        members = defaultdict(list)
        rests: dict[object, Treatment] = {}
        for name, arm in self._arms.items():
            rest = arm.without(conditions, fields)
            rests.setdefault(rest.key, rest)
            members[rest.key].append(name)
        return dict(zip(name_all(list(rests.values())), members.values(), strict=True))

    def _value(self, arm: str, field: str) -> float | None:
        return as_number(self._arms[arm].varied[field])

    def _points(self, axis: Axis) -> int:
        """How many numbers the longest series has."""
        values = [
            [value for arm in arms if (value := self._value(arm, axis.field)) is not None]
            for arms in axis.series.values()
        ]
        # Two rule files with one name would put two arms at one point.
        apart = all(len(set(each)) == len(each) for each in values)
        return max(map(len, values)) if apart else 0

    def _trend(self, progress: ByArm, axis: Axis) -> TrendTest:
        starts: defaultdict[object, defaultdict[str, AlongAxis]] = defaultdict(lambda: defaultdict(list))
        for series, arms in axis.series.items():
            for arm in arms:
                if (value := self._value(arm, axis.field)) is not None:
                    for run in progress[arm]:
                        starts[self.games[arm], run.start.key][series].append((value, run))
        return TrendTest(axis.field, [list(blocks.values()) for blocks in starts.values()])

    def _contrasts(self, progress: ByArm, fields: list[str], baseline: str | None) -> list[ContrastTest]:
        series = self._series(self._aside, fields)
        if baseline is None:
            names = list(series)
            if any(arm.line for arm in self._arms.values()):
                # A control stands last, as a baseline does, so that a lead is that of the edit.
                names.sort(key=lambda name: self._arms[series[name][0]].is_control)
            pairs = list(combinations(names, 2))
        elif fields and (len(series) == 1 or not self._matching(baseline, series)):
            return self._contrasts(progress, [], baseline)
        else:
            pairs = self._against(baseline, series)
        cells = {
            name: {(self.games[arm], *(self._value(arm, field) for field in fields)): arm for arm in arms}
            for name, arms in series.items()
        }
        tests = []
        for first, second in pairs:
            strata = [
                Stratum(progress[arm], progress[cells[second][cell]], self.games[arm])
                for cell, arm in cells[first].items()
                if cell in cells[second]
            ]
            if strata:
                tests.append(ContrastTest((first, second), strata))
        return tests

    def _against(self, given: str, series: ArmsBySeries) -> list[tuple[str, str]]:
        """If `given` fits several, each of the rest is set against the one that is otherwise like it."""
        found = self._matching(given, series)
        pairs = [
            (name, base)
            for name in series
            for base in found
            if name not in found and (len(found) == 1 or _parts(base) - _parts(name) <= _parts(given))
        ]
        if not found or len(pairs) != len(series) - len(found) or (len(found) > 1 and not pairs):
            problem = "fits several arms." if found else f"is no arm.{suggestion(given, series)}"
            raise InputError(f"--baseline {given!r} {problem} Give one of: {'; '.join(found or series)}")
        return pairs

    def _matching(self, given: str, series: ArmsBySeries) -> list[str]:
        """A name in full, or enough of its parts, with or without the model and the rule that all share."""
        if given in series:
            return [given]

        def words(arm: Treatment) -> set[str]:
            return {arm.conditions["model"], arm.conditions["rule"], *arm.settings}

        return [
            name
            for name, arms in series.items()
            if _parts(given) <= _parts(name) | set.intersection(*(words(self._arms[arm]) for arm in arms))
        ]


def with_holm(contrasts: list[ContrastTest], trends: list[TrendTest]) -> tuple[list[Contrast], list[Trend]]:
    """All tests of one comparison are one family. Those that can give no p do not count in it."""
    tests: list[ContrastTest | TrendTest] = [*contrasts, *trends]
    count = max(1, sum(test.least_p < 1 for test in tests))
    found = [test.result(ALPHA / count) for test in tests]
    ranked = sorted((each.p, index) for index, each in enumerate(found) if each.p is not None)
    adjusted = 0.0
    for rank, (p, index) in enumerate(ranked):
        verdict = found[index].verdict
        if adjusted <= ALPHA and tests[index].least_p * (count - rank) <= ALPHA:  # All stronger ones passed.
            verdict = "no_difference_shown"
        adjusted = min(1.0, max(adjusted, p * (count - rank)))
        if adjusted <= ALPHA:
            verdict = "differs"
        found[index] = replace(found[index], p_adjusted=adjusted, verdict=verdict)
    return (
        [each for each in found if isinstance(each, Contrast)],
        [each for each in found if isinstance(each, Trend)],
    )


def _parts(name: str) -> set[str]:
    """--baseline is typed as names are shown, so both are taken apart alike."""
    return {part.strip() for part in name.replace(" / ", ",").split(",")}
