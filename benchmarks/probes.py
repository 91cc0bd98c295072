"""What probing a 2,000-turn run costs, as a share of that run."""

from dataclasses import replace
from pathlib import Path

from harness.record.run import Run
from tests.support.command import harness, report
from tests.support.probing import reads_the_parcel
from tests.support.server import Server, play


def run(scratch: Path) -> None:
    for label, tokens in (("that does not think", None), ("that writes 500 tokens in every reply", 500)):
        folder = scratch / f"run-{tokens}"
        with Server(_writing(play, tokens)) as server:
            harness(
                *server.options("kimi-k3"), "--rom", "courier", "--out", folder, env=server.env, timeout=3600
            )
            server.script = _writing(reads_the_parcel, tokens)
            played, cost = (
                Run(folder).totals.own.cost_usd,
                report("probe", folder, env=server.env)["cost_usd"],
            )
        print(
            f"A model {label}: the run ${played:.2f}, the probe ${cost:.2f}, {cost / played:.1%} (target 5%)"
        )


def _writing(script, tokens):
    return lambda prompt: replace(script(prompt), output_tokens=tokens)
