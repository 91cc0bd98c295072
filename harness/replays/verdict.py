"""A whole replay, for the command line and for Python: the proof, the referee, and what came of them."""

from msgspec import Struct

from harness.common.progress_panel import ticker
from harness.common.terminal import say
from harness.record.run import Run
from harness.referee.files import choose_file
from harness.referee.judge import Referee, Scored
from harness.referee.numbers import last_values
from harness.replays.proof import Mismatch, Replay
from harness.replays.rescore import Scorecard, stray_trial
from harness.session.launch import game_of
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
    rom, core, save = game_of(run, options)
    if (recorded := run.header.core) and core.info != recorded:
        say(
            f"The run was played on {recorded.name} {recorded.version}, and this core is another build: "
            f"{core.info.name} {core.info.version}. Pixels may differ, and stored checkpoints go unchecked."
        )
    file = choose_file(options.milestones, rom) if options.milestones else None
    referee = Referee.of(run.header, file) if file or not options.milestones else None
    card = Scorecard(referee) if referee else None
    proof, total = Replay(run, rom, core, save, card.observe if card else None), run.totals.turns
    with ticker(lambda: f"Replayed {proof.turns:,} of {total:,} turns"):
        mismatch = proof.check(jobs)
        if not mismatch and not options.milestones:
            mismatch = card.mismatch(run) if card else stray_trial(run)
    numbers = None
    if card and (names := card.referee.file.number_names) and not mismatch:
        numbers = last_values(names, card.numbers(run) if file else run.events)
    return Verdict(
        ok=mismatch is None,
        turns=proof.turns,
        requests=proof.requests,
        checkpoints=proof.checkpoints,
        mismatch=mismatch,
        milestones=card.score() if card and file and file.goals and not mismatch else None,
        numbers=numbers,
    )
