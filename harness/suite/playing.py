"""Playing the suite, as a sweep."""

from dataclasses import replace
from pathlib import Path

from harness.analysis.scorecard import GAVE_UP
from harness.errors import InputError
from harness.record.events import CONCLUDED
from harness.record.locate import run_folders
from harness.record.run import Run
from harness.session.interrupts import Interrupts
from harness.session.options import Options, options_of
from harness.session.setups import choose_setup
from harness.suite import definition as suite
from harness.suite.admission import by_cell, differences, refuse_rule
from harness.suite.result import Result, score
from harness.sweeps.arms import choose_arms
from harness.sweeps.display import play_sweep
from harness.sweeps.plan import Plan, default_folder
from harness.sweeps.study import Study, study_from


def play_suite(options: Options, fresh: bool, interrupted: Interrupts) -> tuple[Plan, Result]:
    """Play what the folder lacks. It holds one result, since it is published whole."""
    study = _study(options)
    arms = choose_arms(study)
    setup = arms[0].setup
    if len(arms) != len(suite.BUDGETS) or any(any(differences(setup, arm.setup)) for arm in arms):
        raise InputError(f"The rule {setup.rule_name} cannot be given each of the suite's budgets.")
    folder = options.out or default_folder(study, arms, "bench-fresh" if fresh else "bench")
    earlier = _runs_in(folder)
    if by_cell(earlier) and (what := next(differences(earlier[0].header.setup, setup), None)):
        raise InputError(f"{folder} holds the result of another {what}. Choose another --out.")
    seeds = _seeds(folder, earlier, fresh)[: options.seeds]
    chosen = replace(study.options, out=folder, seed=seeds[0], seeds=len(seeds))
    # Giving up is a result, which the same command must not play on from.
    with interrupted:
        plan = play_sweep(replace(study, options=chosen, final=(*CONCLUDED, *GAVE_UP)), interrupted)
    return plan, score(by_cell(_runs_in(folder)), setup, seeds, str(folder))


def _study(options: Options) -> Study:
    if not (player := options.own_player or options.model):
        raise InputError("Name a player with --model, such as scribe, which needs no key. Or give --check.")
    if (options.seeds or 0) > len(suite.SEEDS):
        raise InputError(f"The suite has {len(suite.SEEDS)} seeds, and --seeds plays the first of them.")
    if "memory_bytes" in (options.set or {}):
        raise InputError("The suite sets memory_bytes itself. For other budgets, use `harness sweep`.")
    suite.installed_game()
    given = {name: getattr(options, name) for name in options_of("bench")}
    study = study_from(given | {"rom": suite.GAME, "turns": suite.TURNS}, players=[player])
    combinations = list(study.combinations())
    if len(combinations) > 1:
        raise InputError("A result is of one notebook. To play several, use `harness sweep`.")
    setup = choose_setup(combinations[0])
    assert setup.rule
    refuse_rule(setup.rule_name, setup.rule)
    return replace(study, options=replace(study.options, vary={"memory_bytes": list(suite.BUDGETS)}))


def _runs_in(folder: Path) -> list[Run]:
    return [Run(path) for path in run_folders(folder)]


def _seeds(folder: Path, earlier: list[Run], fresh: bool) -> range:
    """Fresh seeds are drawn once for a folder, so that the same command finishes them."""
    if not (seeds := earlier and suite.seeds_around(earlier[0].header.seed)):
        return suite.fresh_seeds() if fresh else suite.SEEDS
    if fresh == (seeds == suite.SEEDS):
        how = "without" if fresh else "with"
        raise InputError(f"{folder} was played {how} --fresh-seeds. Choose another --out.")
    return seeds
