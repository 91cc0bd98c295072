"""What is not the same in all arms."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from harness.analysis.compare.arms import shown
from harness.analysis.compare.figures import RunFigures

_MOST_NAMED = 4


class Difference(Struct, frozen=True):
    """With its value in each arm."""

    what: str
    values: dict[str, str]


def differences(arms: Mapping[str, list[RunFigures]]) -> list[Difference]:
    described = {name: _described(runs) for name, runs in arms.items()}

    def kinds(*what: str) -> int:
        return len({tuple(arm[each] for each in what) for arm in described.values()})

    first = next(iter(arms.values()))[0]
    told_by_the_rest = {
        "model id": kinds("model id") == kinds("model"),
        "rule fingerprint": first.varied
        and kinds("rule", *first.varied) == kinds("rule", *first.varied, "rule fingerprint"),
        # Two names may lead to one start.
        "start": len({frozenset(run.start.key for run in runs) for runs in arms.values()}) == 1,
        "served by": all(
            arm["served by"] == "not reported" or arm["model id"].endswith(f"/{arm['served by']}")
            for arm in described.values()
        ),
    }
    return [
        Difference(what, {name: arm[what] for name, arm in described.items()})
        for what in described[first.arm]
        if (what == "start" or kinds(what) > 1) and not told_by_the_rest.get(what)
    ]


def listed(items: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(items))
    more = f"; and {len(distinct) - _MOST_NAMED} more" if len(distinct) > _MOST_NAMED else ""
    return "; ".join(distinct[:_MOST_NAMED]) + more


def _described(runs: list[RunFigures]) -> dict[str, str]:
    servers = sorted({name for run in runs for name in run.servers("player")})
    return {
        **runs[0].conditions,
        **{field: shown(value) for field, value in runs[0].varied.items()},
        "start": listed(run.start.label for run in runs),
        "turn limit": listed(str(run.turn_limit or "unknown") for run in runs),
        "early ends": listed(run.status for run in runs if run.ended_early) or "none",
        "served by": "; ".join(servers) or "not reported",
    }
