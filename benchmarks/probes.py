"""What probing a 2,000-turn run costs, as a share of that run."""

from pathlib import Path

from harness.record.run import Run
from tests.support.command import harness, report
from tests.support.probing import reads_the_parcel
from tests.support.server import Answer, Server


def run(scratch: Path) -> None:
    with Server() as server:
        harness(
            *server.options("kimi-k3"),
            "--rom",
            "courier",
            "--out",
            scratch / "run",
            env=server.env,
            timeout=3600,
        )
        played = Run(scratch / "run").totals.own.cost_usd
        for label, tokens in (("its answers alone", None), ("with 500 tokens for each reply", 500)):
            server.script = lambda prompt, tokens=tokens: Answer(
                reads_the_parcel(prompt).text, output_tokens=tokens
            )
            (scratch / "run.probes.jsonl").unlink(missing_ok=True)
            cost = report("probe", scratch / "run", env=server.env)["cost_usd"]
            print(f"Probing a ${played:.2f} run, {label}: ${cost:.2f}, {cost / played:.1%} (target 5%)")
