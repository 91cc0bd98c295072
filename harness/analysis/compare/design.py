"""What is tested against what, and the correction that keeps the chance of any false claim at 5%."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

from msgspec.structs import replace

from harness.analysis.compare.arms import GAME, Treatment, name_all
from harness.analysis.compare.conditions import CONTROL
from harness.analysis.compare.contrasts import Contrast, ContrastTest, Stratum
from harness.analysis.compare.intervals import ALPHA
from harness.analysis.compare.measures import Progress
from harness.analysis.compare.trends import AlongAxis, Trend, TrendTest
from harness.common.files import suggestion
from harness.errors import InputError

_FEWEST_VALUES_FOR_A_TREND = 3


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
        roms = {games[name]: arm.rom.name for name, arm in arms.items()}
        labels = {game: rom if list(roms.values()).count(rom) == 1 else game for game, rom in roms.items()}
        self.games = {name: labels[game] if pooled else "" for name, game in games.items()}
        points = {field: self._points(field) for field in next(iter(arms.values())).varied}
        self.numeric_fields = [field for field, count in points.items() if count > 1]
        self.axes = [field for field, count in points.items() if count >= _FEWEST_VALUES_FOR_A_TREND]

    def series(self, fields: Collection[str], *, over_games: bool = True) -> dict[str, list[str]]:
        """The names of the arms that differ only in `fields`, by the name of their series."""
        members: defaultdict[object, list[str]] = defaultdict(list)
        rests: dict[object, Treatment] = {}
        for name, arm in self._arms.items():
            rest = arm.without(self._aside if over_games else (), fields)
            rests.setdefault(rest.key, rest)
            members[rest.key].append(name)
        return dict(zip(name_all(list(rests.values())), members.values(), strict=True))

    def value(self, arm: str, field: str) -> float | None:
        value = self._arms[arm].varied[field]
        return value if isinstance(value, int | float) and not isinstance(value, bool) else None

    def test(
        self, progress: Mapping[str, list[Progress]], baseline: str | None
    ) -> tuple[list[Contrast], list[Trend]]:
        trends = [TrendTest(field, self._starts(field, progress)) for field in self.axes]
        return with_holm(self._contrasts(progress, baseline), trends)

    def _points(self, field: str) -> int:
        """How many numbers the longest series has."""
        values = [
            [value for arm in arms if (value := self.value(arm, field)) is not None]
            for arms in self.series([field], over_games=False).values()
        ]
        # Two rule files with one name would put two arms at one point.
        apart = all(len(set(each)) == len(each) for each in values)
        return max(map(len, values)) if apart else 0

    def _starts(self, field: str, progress: Mapping[str, list[Progress]]) -> list[list[AlongAxis]]:
        starts: defaultdict[object, defaultdict[str, AlongAxis]] = defaultdict(lambda: defaultdict(list))
        for series, arms in self.series([field], over_games=False).items():
            for arm in arms:
                if (value := self.value(arm, field)) is not None:
                    for run in progress[arm]:
                        starts[self.games[arm], run.start.key][series].append((value, run))
        return [list(blocks.values()) for blocks in starts.values()]

    def _contrasts(self, progress: Mapping[str, list[Progress]], baseline: str | None) -> list[ContrastTest]:
        axes, series = self.axes, self.series(self.axes)
        # A control stands last, as a baseline does, so that a lead is that of the edit.
        controls = {name for name, arms in series.items() if self._arms[arms[0]].memory == CONTROL}
        has_lines = any(arm.memory.kind in ("planted", "struck") for arm in self._arms.values())
        pairs = list(combinations(sorted(series, key=lambda name: has_lines and name in controls), 2))
        if baseline is not None:
            if len(series) == 1 or not self._matching(baseline, series):
                axes, series = [], self.series([])
            pairs = self._against(baseline, series)
        cells = {
            name: {(self.games[arm], *(self.value(arm, field) for field in axes)): arm for arm in arms}
            for name, arms in series.items()
        }
        tests = []
        for first, second in pairs:
            shared = [
                (arm, cells[second][cell]) for cell, arm in cells[first].items() if cell in cells[second]
            ]
            if strata := [Stratum(progress[one], progress[other], self.games[one]) for one, other in shared]:
                tests.append(ContrastTest((first, second), strata))
        return tests

    def _against(self, given: str, series: Mapping[str, list[str]]) -> list[tuple[str, str]]:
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

    def _matching(self, given: str, series: Mapping[str, list[str]]) -> list[str]:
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


def with_holm(
    contrasts: Sequence[ContrastTest], trends: Sequence[TrendTest]
) -> tuple[list[Contrast], list[Trend]]:
    """All tests of one comparison are one family. Those that can give no p do not count in it."""
    tests: list[ContrastTest | TrendTest] = [*contrasts, *trends]
    count = max(1, sum(test.least_p < 1 for test in tests))
    found = [test.result(ALPHA / count) for test in tests]
    adjusted = 0.0
    for rank, (p, index) in enumerate(
        sorted((each.p, at) for at, each in enumerate(found) if each.p is not None)
    ):
        stronger_passed = adjusted <= ALPHA
        adjusted = min(1.0, max(adjusted, p * (count - rank)))
        test, verdict = tests[index], found[index].verdict
        if stronger_passed and test.least_p * (count - rank) <= ALPHA:
            verdict = "no_difference_shown"
        found[index] = replace(
            found[index], p_adjusted=adjusted, verdict="differs" if adjusted <= ALPHA else verdict
        )
    return [each for each in found if isinstance(each, Contrast)], [
        each for each in found if isinstance(each, Trend)
    ]


def _parts(name: str) -> set[str]:
    """--baseline is typed as names are shown, so both are taken apart alike."""
    return {part.strip() for part in name.replace(" / ", ",").split(",")}
