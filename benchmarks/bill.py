"""The input bill of each rule, with the published run's behaviour held fixed.

Its buttons, notes, handoffs and reply sizes are played through the harness against the metered server.
$HARNESS_PUBLISHED_RUN names the run's `run.log`, from github.com/QingzeHu/pokemon-vision-agent.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from benchmarks.measure import measure
from harness.models.prices import cost_of
from harness.record.run import Run
from tests.support.command import report
from tests.support.server import Answer, Server, notes, press, text_tokens

MODEL = "claude-fable-5"
PUBLISHED_INPUT_USD = 47.85
# The rule, changes to it, the notes' length if it is not the published one, and the target.
CASES = [
    ("new", "", None, 47.85),
    ("lean", "", None, 26.80),
    ("lean", "", 2000, 30.00),
    ("new", "", 2000, None),
    ("lean", "handoff_every = 10", None, None),
    ("lean", "[controls]\nscale = 1", None, None),
]


def run(scratch: Path) -> None:
    if not (log := os.environ.get("HARNESS_PUBLISHED_RUN")):
        print("Not run: set HARNESS_PUBLISHED_RUN to the published FireRed run's run.log.")
        return
    measure("import", log, "--out", scratch / "published")
    published = Run(scratch / "published")
    for number, (base, changes, notes_chars, target) in enumerate(CASES):
        rule, folder = scratch / f"{number}.toml", scratch / str(number)
        rule.write_text(f'extends = "{base}"\n{changes}', encoding="utf-8")
        options = ("--rom", "courier-gba", "--rule", rule)
        with Server(_script(published, notes_chars), piece=400) as server:
            measure(*server.options(MODEL), *options, "--milestones", "none", "--out", folder)
        played = Run(folder)
        spent, prices = played.totals.own, played.header.setup.model.prices
        assert prices and spent.cost_usd and played.totals.turns == len(published.turns)
        bill = cost_of(replace(spent.usage, output=0), prices)
        label = ", ".join(
            filter(None, [base, " ".join(changes.split()), notes_chars and f"notes of {notes_chars}"])
        )
        line = f"{label}: input ${bill:.2f}, {bill / PUBLISHED_INPUT_USD:.0%} of the published bill"
        line += f" (target ${target:.2f})" if target else ""
        line += f"; in all ${spent.cost_usd:.2f}"
        if notes_chars is None:
            bases = ((), ("--like", scratch / "0"))
            estimates = [report("estimate", "--model", MODEL, *options, *basis) for basis in bases]
            errors = [estimate["cost_usd"]["likely"] / spent.cost_usd - 1 for estimate in estimates]
            line += "; estimate {:+.1%}, or {:+.1%} with --like the first run (target 15%)".format(*errors)
        print(line, flush=True)


def _script(published: Run, notes_chars: int | None):
    turns = _turns(published, notes_chars)
    handoffs = [turn.handoff for turn in published.turns if turn.handoff]
    sizes = [
        call.reply.usage.output for turn in published.turns for call in turn.calls if call.role == "handoff"
    ]
    played = 0

    def script(prompt):
        nonlocal played
        if prompt.is_handoff:
            window = (played - 1) // 20
            return Answer(handoffs[window], output_tokens=sizes[window])
        played += 1
        return next(turns)

    return script


def _turns(published: Run, notes_chars: int | None) -> Iterator[Answer]:
    before = ""
    for turn in published.turns:
        calls = [press(*turn.buttons)]
        tokens = sum(call.reply.usage.output for call in turn.calls if call.role == "player")
        if turn.notes != before:
            page = (turn.notes * notes_chars)[:notes_chars] if notes_chars else turn.notes
            tokens += text_tokens(page) - text_tokens(turn.notes)
            calls.append(notes(page))
        before = turn.notes
        yield Answer(turn.text, calls, turn.thinking, output_tokens=tokens)
