"""Comparisons of real runs."""

import gc
import itertools
import shutil
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
from msgspec.structs import replace

from harness import api
from harness.analysis.compare.comparison import compare_measured
from harness.analysis.compare.figures import measure
from harness.analysis.plots.drawing import draw
from harness.analysis.screens import ScreenMemory
from harness.api import compare
from harness.importer.convert import import_run
from harness.models.interface import Reply
from harness.record.run import Run
from tests.support.command import harness, report
from tests.support.courier_player import courier_player
from tests.support.scripted_runs import write_run
from tests.support.server import Server
from tests.support.stored import FORMAT_2


def idler(request):
    return api.act("select", text="Idling.")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arms")
    for player, seed in itertools.product([courier_player, idler], range(1, 7)):
        name = player.__name__
        api.play(player, name=name, rom="courier", seed=seed, turns=14, out=folder / f"{name}-{seed}")
    return folder


@pytest.fixture(scope="module")
def measured(folder):
    return [measure(Run(path)) for path in sorted(folder.iterdir())]


@pytest.fixture
def server(monkeypatch):
    with Server() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def fork(parent, turn, **options):
    return api.fork(f"{parent.path}@{turn}", options.pop("model", None), **options)


def differences(comparison):
    return {each.what for each in comparison.differences}


@pytest.mark.slow
def test_the_command_shows_every_run_the_claim_and_plots(folder):
    shown = harness("compare", folder, "--plots", "plots").stdout
    assert all(path.name in shown for path in folder.iterdir())
    assert "courier_player is ahead of idler" in shown and "p = 0.031" in shown
    assert "6 paired" in shown and "Took the parcel" in shown
    assert {path.stem for path in Path("plots").iterdir()} == {
        "progress",
        "milestones",
        "figures",
        "notes",
        "stored_bytes",
    }


def test_too_few_runs_are_descriptive_and_say_how_many_are_needed(folder):
    found = report("compare", folder / "courier_player-1", folder / "idler-1")
    assert found["verdict"] == "descriptive" and "at least 6 runs" in found["conclusion"][0]
    assert [(run["reached"], run["censored"]) for run in found["runs"]] == [(1, True), (0, True)]


def test_copies_are_not_evidence(folder):
    for name, copy in itertools.product(["courier_player-1", "idler-1"], range(6)):
        shutil.copytree(folder / name, f"copies/{name}-{copy}")
    shorter = api.play(courier_player, name="courier_player", seed=1, turns=5)
    found = compare([shorter, *map(Run, Path("copies").iterdir())])
    assert found.verdict == "descriptive" and [arm.runs for arm in found.arms] == [1, 1]
    assert len(found.runs) == 13 and "no new evidence" in found.caveats[0]
    assert [run.turns for run in found.runs if not run.copy_of] == [14, 14]


def pilot(player, turns):
    """Named like `player`, and no prefix of its runs."""

    def hasty(request):
        return api.act("b")

    run = api.play(hasty, name=player.__name__, rom="courier", seed=1, turns=turns)
    dated = [Run(run.path), Run(run.path)]
    for each, created in zip(dated, (0, 1e10), strict=True):
        each.header = replace(run.header, created=created)
    return list(map(measure, dated))


@pytest.mark.parametrize("turns", [1, 10])
def test_a_pilot_changes_nothing_whenever_it_was_played(measured, turns):
    full = compare_measured(measured)
    ahead, behind = pilot(courier_player, turns), pilot(idler, turns)
    for pilots in [ahead[0]], [ahead[1]], [behind[0]], [ahead[0], behind[0]]:
        found = compare_measured([*pilots, *measured])
        assert (found.contrasts, found.arms, found.verdict) == (full.contrasts, full.arms, "differs")
        assert [run.turns for run in found.runs if run.pilot_of] == [turns] * len(pilots)
        assert "is a pilot" in found.caveats[0]


def test_repeats_from_one_start_still_count_when_one_is_played_on():
    def repeat(button, turns):
        return api.play(lambda request: api.act(button), name="presser", turns=turns, out=button)

    found = compare([repeat("a", 2), repeat("b", 2), repeat("up", 9)])
    assert (found.arms[0].runs, found.arms[0].presses.value, found.runs[2].presses) == (3, 2, 9)
    assert "counts only as far as they did: up (2 turns)" in " ".join(found.caveats)


def test_a_run_that_failed_is_named_and_in_no_figure_of_its_arm(measured, folder):
    def failing(request):
        if len(request.messages) > 9:
            raise RuntimeError("The power failed.")
        return courier_player(request)

    with pytest.raises(RuntimeError):
        api.play(failing, name="courier_player", rom="courier", seed=7, turns=14, out="broken")
    full, found = compare_measured(measured), compare_measured([*measured, measure(Run("broken"))])
    assert (found.arms, found.contrasts, found.conclusion) == (full.arms, full.contrasts, full.conclusion)
    assert "Not counted: broken (failed after 3 turns)" in found.caveats[0]


def test_runs_that_were_all_cut_short_count_over_the_turns_that_they_share():
    def stopped(seed, turns):
        with api.start(rom="courier", seed=seed, out=f"stopped-{seed}") as game:
            for _ in range(turns):
                game.answer(api.act("up"))
        return Run(f"stopped-{seed}")

    found = compare([stopped(1, 6), stopped(2, 8), stopped(3, 2)])
    assert (found.arms[0].runs, found.arms[0].turns.value, found.arms[0].presses.value) == (2, 6, 6)
    assert [run.name for run in found.runs if run.cut_short] == ["stopped-3"]


def test_forks_of_different_moments_all_count(folder):
    parent = Run(folder / "courier_player-1")
    (arm,) = compare([fork(parent, turn, model="random", turns=14) for turn in (2, 3, 12)]).arms
    assert (arm.runs, arm.turns.value) == (3, pytest.approx(25 / 3))


def test_a_change_of_the_serving_model_is_named_within_and_between_runs():
    def play(name, rule, *servers):
        waiting = list(servers)

        def player(request):
            return replace(api.act("a"), served_by=waiting.pop(0))

        return api.play(player, name="served", turns=len(servers), rule=rule, out=name)

    steady, other = play("steady", "new", "m-1", "", "m-1"), play("other", "old", "m-2", "m-2", "m-2")
    assert not any("served" in caveat for caveat in compare([steady]).caveats)
    between = compare([steady, other])
    assert "served by" in differences(between)
    assert any("m-1 (as in steady); m-2 (as in other)" in caveat for caveat in between.caveats)
    within = compare([play("mixed", "new", "m-1", "m-2", "m-1")])
    assert "mixed (player: m-1, then m-2 from turn 2, the first of 2 changes)" in " ".join(within.caveats)


def test_what_a_log_without_screenshots_does_not_tell_is_unknown(folder):
    Path("run.log").write_text("07-13 09:48:46 [press]  up\n" * 70, encoding="utf-8")
    import_run(Path("run.log"), Path("logs/old"))
    found = compare([Run(folder / "courier_player-1"), Run("logs/old")])
    run, arm = found.runs[1], found.arms[1]
    assert {run.stalled_turns, run.places, run.reached, run.notes.refused_writes, run.cost_usd} == {None}
    assert arm.stalled_share.value is None and any("no screenshot" in caveat for caveat in found.caveats)
    assert " at least 9" in harness("compare", "logs/old").stdout
    plots = draw(found)
    # The arm's colour stands once, in the legend.
    assert plots["progress"].count("#e08a00") == 1 and "(unknown)" in plots["progress"]
    assert ">unknown<" in plots["figures"]


def test_a_run_with_no_referee_has_no_count_of_milestones():
    options = ["--model", "random", "--seeds", 1, "--turns", 1, "--milestones", "none", "--out", "bare"]
    assert harness("sweep", *options).stdout.splitlines()[1].split()[1:3] == ["1", "-"]
    api.play("random", turns=1, out="bare/scored")
    assert [run["milestones"] for run in report("runs", "bare")] == [None, 0]
    assert [line.split()[5] for line in harness("runs", "bare").stdout.splitlines()[1:]] == ["-", "0"]


def test_a_sculpted_fork_and_a_plain_one_are_two_arms_paired_by_start(server):
    address = server.base_url("kimi-k3")
    parent = api.play("kimi-k3", base_url=address, turns=6)
    sculptor = {"sculptor": "kimi-k3", "sculptor_base_url": address, "sculptor_policy": "conservative"}
    forks = [
        fork(parent, turn, turns=turn + 3, max_cost=5, **options)
        for turn, options in itertools.product([2, 5], [{}, sculptor])
    ]
    found = compare(forks)
    plain, assisted = found.arms
    assert (plain.labels, assisted.labels) == (["fork"], ["fork", "assisted"])
    assert "sculptor kimi-k3" in assisted.name and differences(found) == {"assistance"}
    assert (found.contrasts[0].design, found.contrasts[0].runs) == ("paired", (2, 2))
    assert plain.sculptor_cost_usd.value == 0 < assisted.sculptor_cost_usd.value
    own = sum(run.totals.player.cost_usd for run in forks[1::2]) / 2
    assert assisted.player_cost_usd.value == pytest.approx(own)
    assert {run.turns for run in found.runs} == {3}
    assert any("not independent playthroughs" in caveat for caveat in found.caveats)
    assert "cost, sculptor" in harness("compare", *(run.path for run in forks)).stdout


def test_a_fork_is_not_credited_with_what_it_inherited(folder):
    parent = Run(folder / "courier_player-1")
    (figures,) = compare([fork(parent, 14, model="random", turns=15)]).runs
    assert (figures.reached, figures.milestones[0].held_at_start) == (0, True)
    assert (figures.notes.updates, figures.notes.other_updates, figures.turns) == (0, 0, 1)
    assert figures.notes.final_chars == len(parent.turns[-1].notes) > 0


def test_edits_at_a_fork_make_arms():
    parent = api.play("explorer", turns=3)
    for name in "ab":
        Path(name).write_text(f"Notes {name}", encoding="utf-8")
    edits = [{}, {"fresh_memory": True}, {"notes": Path("a")}, {"notes": Path("b")}]
    found = compare([fork(parent, 3, turns=4, **edit) for edit in edits])
    assert len({arm.name for arm in found.arms}) == 4 and differences(found) == {"memory at the fork"}


def test_everything_else_that_differs_is_named(server):
    Path("new.toml").write_text('extends = "new"\nhandoff_every = 7', encoding="utf-8")
    address = server.base_url("gpt-5.5")
    first = api.play("openai/gpt-5.5", base_url=address, turns=2)
    other = {"rom": "courier-gba", "seed": 4, "rule": "new.toml", "effort": "low", "max_output_tokens": 999}
    second = api.play("openai/gpt-5.5", base_url=address, turns=3, **other)
    expected = {"ROM", "core", "start", "rule fingerprint", "effort", "output cap", "turn limit"}
    assert differences(compare([first, second])) >= expected


def test_a_failure_is_censored_and_giving_up_is_not(server):
    server.faults = iter([None, None, "no_balance", "bad_key"])
    failed = [api.play("kimi-k3", base_url=server.base_url("kimi-k3"), turns=30, seed=n) for n in (1, 2)]
    mute = api.play(lambda request: Reply(text="No."), turns=30, seed=1)
    found = compare([*failed, mute])
    ends = {run.status: run.observed for run in found.runs}
    assert ends == {"no_balance": 2, "bad_key": 0, "no_action": 30}
    assert found.contrasts[0].turns == (2, 2) and "early ends" in differences(found)
    assert draw(found)


def test_runs_without_milestones_are_measured_by_places():
    found = compare([api.play(model, turns=8, milestones="none") for model in ("random", "explorer")])
    assert found.measure == "places" and all(run.places for run in found.runs)
    assert "milestones" not in draw(found)


def test_an_imported_run_is_labelled_and_never_tested(folder):
    run = write_run(Path("earlier"), 30, {3: "Location: home"})
    header = replace(run.header, imported=True)
    (run.path / "run.json").write_bytes(msgspec.json.encode(header))
    found = compare([Run(run.path), Run(folder / "courier_player-1")])
    imported = found.arms[1]
    assert imported.name.endswith("imported") and imported.cost_usd.value == pytest.approx(0.3)
    assert found.measure == "milestones" and found.contrasts[0].runs == (0, 0)
    assert draw(found)


def test_text_in_plots_stays_text():
    name = "_宝可梦 $x^$ <script>&"
    for svg in draw(compare([api.play("explorer", turns=2), api.play(idler, name=name, turns=2)])).values():
        tree = ElementTree.fromstring(svg)
        assert "_宝可梦 $x^$" in "".join(tree.itertext()) and "<script" not in svg


def test_the_forgetting_curve_labels_a_count_of_handoffs_that_only_one_of_many_arms_met():
    shutil.unpack_archive(FORMAT_2, "stored")
    plot = ElementTree.fromstring(draw(compare("stored"))["forgetting"])
    assert [label.text for label in plot.findall(".//{*}text")][:3] == ["0", "1", "2"]


def test_the_order_of_the_runs_does_not_matter(measured):
    assert compare_measured(measured[::-1]) == compare_measured(measured)


def test_large_comparisons_use_several_processes_to_the_same_result():
    runs = [write_run(Path(f"runs/{name}"), 3000, {9: name}) for name in "ab"]
    assert report("compare", "runs") == msgspec.json.decode(msgspec.json.encode(compare(runs)))


def test_plots_never_go_into_a_run(folder):
    run = folder / "idler-1"
    assert "outside the runs" in harness("compare", run, "--plots", run / "plots", expect=2).stderr


@pytest.mark.parametrize("place", ["file", "file/plots"])
def test_plots_that_have_no_folder_are_refused_before_the_runs_are_read(folder, place):
    Path("file").touch()
    done = harness("compare", folder, "--plots", place, expect=2)
    assert "file is a file" in done.stderr and not done.stdout


def test_measuring_a_run_leaves_nothing_large_to_the_collector(folder):
    gc.collect()
    gc.disable()
    try:
        measure(Run(folder / "idler-1"))
        assert not any(isinstance(each, ScreenMemory) for each in gc.get_objects())
    finally:
        gc.enable()
