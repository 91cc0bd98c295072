"""A capped run or sweep under a seeded mixture of faults, cut streams and signals."""

import random
import signal
from dataclasses import dataclass, replace

from harness.record.locate import find_runs
from tests.support.command import started
from tests.support.playing import billed
from tests.support.server import ENV, Server, play

MODELS = ("kimi-k3", "claude-fable-5-2", "gpt-6-sol", "gemini/gemini-3.5-flash")
_FAULTS = ("cut", "dropped", "stream_error", "no_done", "rate_limit", "overloaded", "gateway_timeout")
_SIGNALS = (["INT"], ["TERM"], ["HUP"], ["KILL"], ["INT", "INT"])
_SIGNAL_CHANCE = 0.15
_MOST_SIGNALS = 2


@dataclass
class Outcome:
    cap: float
    billed: float
    recorded: float
    dearest: float


def storm(seed, folder):
    """Play until the cap stops it, going on after each signal by whichever command comes to hand."""
    chance = random.Random(seed)
    model, is_sweep, cap = MODELS[seed // 2 % len(MODELS)], seed % 2, chance.uniform(0.1, 0.3)
    fault_chance, rambling = chance.uniform(0.1, 0.7), chance.choice([0, 0.1, 0.3])
    signals = chance.choices(_SIGNALS, k=_MOST_SIGNALS)
    out = folder / f"storm-{seed}"

    def script(prompt):
        if signals and chance.random() < _SIGNAL_CHANCE:
            for name in signals.pop():
                process.send_signal(signal.Signals[f"SIG{name}"])
                server.closing.wait(0.05)
        answer = play(prompt)
        return (
            replace(answer, text=answer.text * chance.randint(5, 40))
            if chance.random() < rambling
            else answer
        )

    faults = iter(lambda: chance.choice(_FAULTS) if chance.random() < fault_chance else None, "never")
    with Server(script, faults=faults, fault_script=script) as server:
        options = [*server.options(model), "--rom", "courier", "--max-cost", cap, "--out", out]
        first = command = (
            ["sweep", *options, "--seeds", 3, "--max-output-tokens", 2000] if is_sweep else options
        )
        while True:
            with started(*command, env=ENV) as process:
                process.stderr.read()
                assert process.wait() != 2
            runs = find_runs([str(out)])
            if process.returncode == 0:
                break
            command = first if is_sweep and chance.random() < 0.5 else ["resume", chance.choice(runs).path]
    bill = billed(server, runs[0])
    return Outcome(cap, sum(bill), sum(run.totals.own.cost_usd for run in runs), max(bill))
