"""`harness import`"""

from pathlib import Path
from typing import Annotated

import typer

from harness.cli.options import Json
from harness.common.terminal import dollars, say, show, show_json
from harness.importer.convert import UNKNOWN, Imported, import_run
from harness.models.interface import Prices


def import_log(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The earlier run's folder, or its run.log.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The new run's folder.")] = None,
    rule: Annotated[
        str, typer.Option(metavar="NAME", help="A label for the rule it played under.")
    ] = UNKNOWN,
    model: Annotated[
        str, typer.Option(metavar="NAME", help="A label in place of the log's model name.")
    ] = "",
    game: Annotated[str, typer.Option(metavar="NAME", help="A label for the game.")] = UNKNOWN,
    json: Json = False,
) -> None:
    """Turn a run of the earlier harness, with its screenshots if it has them, into a run to read."""
    imported = import_run(path, out, rule=rule, model=model, game=game)
    if json:
        show_json(imported)
        return
    for label, figure in _figures(imported).items():
        show(f"{label:<19}{figure}")
    for notice in imported.notices:
        say(notice)


def _figures(run: Imported) -> dict[str, str]:
    hours, minutes = divmod(round(run.seconds / 60), 60)
    pace = f"{run.seconds / run.turns:.1f} s a turn, {run.emulator_seconds / run.turns:.2f} s of it pressing"
    cost = dollars(run.cost_usd)
    if run.cost_usd is None and run.logged_cost_usd:
        cost += f"; {dollars(run.logged_cost_usd)} for the calls that have a price"
    return {
        "Imported": run.run,
        "Model": run.model,
        "Turns": f"{run.turns:,}, {run.screenshots:,} with a screenshot",
        "Presses": f"{run.presses:,} calls, {run.buttons / max(1, run.presses):.2f} buttons each",
        "Notes versions": f"{run.updates:,}; mean {run.mean_chars:,.0f} characters, last {run.final_chars:,}",
        "Handoffs": f"{run.handoffs:,}",
        "Replies discarded": f"{run.discarded_replies:,} without a tool call",
        "Time": f"{hours} h {minutes} min; {pace}",
        **_tokens(run),
        "Cost": cost,
    }


def _tokens(run: Imported) -> dict[str, str]:
    usage = run.usage
    prices = run.prices or Prices(input=0, output=0, cache_read=0, cache_write=0)
    if usage is None:
        return {"Tokens": "unknown"}
    bound = "at least " if run.calls_without_usage else ""

    def priced(count: int, price: float | None) -> str:
        return f"{bound}{count:,} tokens" + (f", {dollars(count * price / 1e6)}" if price else "")

    return {
        "Fresh input": priced(usage.fresh_input, prices.input),
        "Cache write": priced(usage.cache_write, prices.cache_write),
        "Cache read": priced(usage.cache_read, prices.cache_read),
        "Output": priced(usage.output, prices.output),
    }
