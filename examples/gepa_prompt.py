"""Tune the notes prompt on Clerk with GEPA: python examples/gepa_prompt.py kimi-k3 --max-cost 2"""

from pathlib import Path

import tomli_w
import typer
from gepa.optimize_anything import EngineConfig, GEPAConfig, ReflectionConfig, optimize_anything

import harness
from harness.errors import InputError

FIRST_PROMPT = "You have one page of notes, which {notes_tool} replaces whole. The page holds {bound}."
OBJECTIVE = """Write the part of a game player's prompt that says how to keep notes, so that it remembers.
Keep the placeholders {notes_tool} and {bound}. Wrong answers are counted by cause: the fact
was never_written in memory, dropped by a rewrite, not_updated, held but misused, misread, or invented."""


def tune(
    model: str, runs: int = 30, turns: int = 122, max_cost: float | None = None, base_url: str | None = None
):
    """Play about RUNS runs, each held to MAX_COST, and write the best prompt to tuned.toml."""
    reflector = harness.model(model, base_url=base_url)
    options = {"rom": "clerk", "rule": "tight", "turns": turns, "max_cost": max_cost, "base_url": base_url}

    def evaluate(prompt, example):
        if not prompt.strip():
            return -1.0, {"Error": "The prompt is blank."}
        run = harness.play(model, seed=example, set={"prompts.memory": prompt}, **options)
        figures = harness.compare(run).runs[0]
        if figures.retention is None:  # An outage or a cap says nothing about the prompt.
            raise SystemExit(f"{run} has no retention, so the search stops.")
        return figures.retention, {"Wrong answers by cause": figures.wrong_by_cause}

    def reflect(text):
        question = harness.UserMessage((text,))
        return reflector(harness.Request(system="You improve prompts.", tools=(), messages=(question,))).text

    result = optimize_anything(
        FIRST_PROMPT,
        evaluator=evaluate,
        dataset=[1, 2, 3],  # Seeds. The benchmark's begin at 9001, and stay unseen.
        valset=[4, 5, 6],
        objective=OBJECTIVE,
        config=GEPAConfig(
            engine=EngineConfig(max_metric_calls=runs, parallel=False, cache_evaluation=True),
            reflection=ReflectionConfig(reflection_lm=reflect),
        ),
    )
    rule = {"extends": "tight", "prompts": {"memory": result.best_candidate}}
    Path("tuned.toml").write_text(tomli_w.dumps(rule), encoding="utf-8")
    scores = result.val_aggregate_scores
    print(f"Retention went from {scores[0]:.2f} to {max(scores):.2f}. Play it with --rule tuned.toml.")


if __name__ == "__main__":
    try:
        typer.run(tune)
    except InputError as error:
        raise SystemExit(error) from None
