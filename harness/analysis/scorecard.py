"""A run's score, as every report gives it. A fork is scored on its own part."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import asdict

from harness.analysis.trial_scores import TrialScores
from harness.record import events as ev
from harness.record.run import Run

# The player or its sculptor ended the run. That is a result, so what it did not get to earns nothing.
GAVE_UP = ("quit", "no_action", "no_handoff", "over_budget", "terminated")
# Any other ending cuts a run short, and hides its result.
COMPLETE = ("turn_limit", "won", *GAVE_UP)


class Scorecard(Struct, frozen=True, kw_only=True):
    """`trials` is None in a game without them. `trial_turns` are the turns that they take, at one a turn.

    Where it is `unscored`, that says why: there is no `retention`, and `trials` has only those answered.
    The last three are the run's `Slips`. An imported run's tools are not known.
    """

    retention: float | None = None
    trials: TrialScores | None = None
    trial_turns: int = 0
    unscored: str | None = None
    failed_handoffs: int
    conversations_kept: int
    unknown_tool_calls: int | None

    def sentences(self) -> Iterator[str]:
        if self.retention is not None:
            yield f"Retention: {self.retention:z.2f} (0 is no memory, and 1 is perfect)."
        if self.trials:
            right = self.trials.right
            missed = self.trials.right.of - len(self.trials.asked)
            unanswered = f", with {missed:,} that were due and not answered" if missed else ""
            yield f"Trials: {right.count:,} of {right.of:,} right ({right.share:.0%}){unanswered}."
        if self.trials and self.unscored:
            yield f"There is no retention: {self.unscored}"
        if self.failed_handoffs:
            kept = f", and the conversation stayed through {self.conversations_kept:,} of them"
            yield f"Failed handoffs: {self.failed_handoffs:,}{kept if self.conversations_kept else ''}."
        if self.unknown_tool_calls:
            yield f"Calls of unknown tools: {self.unknown_tool_calls:,}."


def scorecard(run: Run, ending: ev.Ended | None = None) -> Scorecard:
    """`ending` stands in for the log's own, for a run that has only just stopped."""
    ending = ending or run.ending
    if ending and ending.slips and not run.header.has_trials:  # So a listing need not read each log.
        return Scorecard(**asdict(ending.slips))
    from harness.analysis.running_score import RunningScore  # It loads the referee and the notebooks.

    score = RunningScore(run, (event for event, _ in run.read()))
    return score.card(ending.outcome if ending else run.status)
