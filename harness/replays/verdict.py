"""A whole replay, for the command line and for Python: the proof, the referee, and what came of them."""

from msgspec import Struct

from harness.common.progress import Bars
from harness.common.terminal import say
from harness.record.events import Milestone, Number
from harness.record.run import Run
from harness.referee.judge import Scored
from harness.replays.proof import Mismatch, Replay
from harness.replays.rescore import derive, false_ruling
from harness.session.options import Options


class Verdict(Struct, frozen=True, kw_only=True):
    """`mismatch` has a `turn`, and `what` differs there. `milestones` is the score by a given file.

    `numbers` has the last value of each number of that file, or of the run's own: None if it was never read.
    """

    ok: bool
    turns: int
    requests: int
    checkpoints: int
    mismatch: Mismatch | None
    milestones: list[Scored] | None
    numbers: dict[str, int | None] | None = None

    def __bool__(self) -> bool:
        return self.ok


def replay_run(run: Run, options: Options, jobs: int | None = None) -> Verdict:
    replay = Replay(run, options)
    core = replay.core
    referee = replay.referee
    file = options.milestones
    if (recorded := run.header.core) and core != recorded:
        say(
            f"The run was played on {recorded.name} {recorded.version}, and this core is another build: "
            f"{core.name} {core.version}. Pixels may differ, and stored checkpoints go unchecked."
        )
    with Bars() as bars:
        mismatch = replay.check(jobs, bars.counter("Turns replayed", run.totals.turns))
    if not mismatch and not file:
        mismatch = false_ruling(replay)
    milestones = numbers = None
    if referee and not mismatch:
        events = derive(replay)[1] if file else run.events
        latest = {event.name: event.value for event in events if isinstance(event, Number)}
        figures = (name for name in referee.file.number_names if name not in referee.file.spelling_numbers)
        numbers = {name: latest.get(name) for name in figures}
        if file:
            milestones = referee.score([event for event in events if isinstance(event, Milestone)])
    return Verdict(
        ok=mismatch is None,
        turns=len(replay.turns),
        requests=replay.requests,
        checkpoints=replay.checkpoints,
        mismatch=mismatch,
        milestones=milestones or None,
        numbers=numbers or None,
    )
