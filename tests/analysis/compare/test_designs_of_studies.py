"""Comparisons along an axis, against a baseline, and over several games."""

import os
from pathlib import Path

import pytest
from PIL import Image

import harness as api
from harness.analysis.compare.comparison import compare_measured
from harness.analysis.compare.figures import measure
from harness.analysis.plots.drawing import write_plots
from harness.errors import InputError
from harness.games.clerk.player import Scribe
from harness.record.events import Trial
from tests.support.command import harness
from tests.support.courier_player import courier_player

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    options = {"rom": "clerk", "set": {"handoff_every": 5}, "turns": 32, "seeds": 4, "out": folder}
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(os.environ, "HARNESS_HOME", str(folder.with_name("index")))
        runs = api.sweep("scribe", rule=["new", "append"], vary={"memory_bytes": [40, 200, 1000]}, **options)
    return folder, runs, list(map(measure, runs))


def test_an_axis_gets_one_trend_and_its_series_one_contrast(study):
    found = compare_measured(study[2])
    assert [arm.name for arm in found.arms][2:4] == ["append, memory_bytes=1000", "new, memory_bytes=40"]
    assert [(each.first, each.second, each.runs) for each in found.contrasts] == [("append", "new", (4, 4))]
    assert found.measure == "retention" and found.conclusion[0].startswith(
        "Retention rises with memory_bytes"
    )
    by_share = compare_measured(study[2], None, "trials")
    assert by_share.conclusion[0].startswith("The share right rises with memory_bytes")
    assert {each.what for each in found.differences} == {"rule", "memory_bytes"}


def test_the_shares_are_those_of_the_logs(study):
    runs = [run for run in study[1] if run.name.startswith("scribe-new-handoff_every-5-memory_bytes-40-")]
    logs = [[event for event in run.events if isinstance(event, Trial)] for run in runs]

    def share(counts):
        tallies = [[each.outcome == "right" for each in log if counts(each)] for log in logs]
        return pytest.approx(sum(sum(each) / len(each) for each in tallies if each) / sum(map(bool, tallies)))

    (arm,) = api.compare(runs, measure="trials").arms
    assert arm.trials.right.value == arm.score.value == share(lambda each: True)
    assert arm.trials.by_kind["recall"].value == share(lambda each: each.kind == "recall")
    assert arm.trials.by_handoffs["2"].value == share(
        lambda each: each.handoffs == 2 and each.kind != "belief"
    )
    assert arm.places.value is None and arm.presses.value == 32


@pytest.mark.parametrize(
    ("baseline", "against", "count"),
    [("new", "new", 1), ("scribe / append", "append", 1), ("memory_bytes=40,new", "new, memory_bytes=40", 5)],
)
def test_a_baseline_is_an_arm_or_a_series(study, baseline, against, count):
    assert [each.second for each in compare_measured(study[2], baseline).contrasts] == [against] * count


def test_a_value_as_the_baseline_is_each_series_own(study):
    pairs = {(each.first, each.second) for each in compare_measured(study[2], "memory_bytes=40").contrasts}
    assert pairs == {
        (f"{rule}, memory_bytes={n}", f"{rule}, memory_bytes=40")
        for rule in ("new", "append")
        for n in (200, 1000)
    }


def test_two_seeds_show_nothing_however_many_arms_played_them(study):
    assert (
        compare_measured([each for each in study[2] if each.figures.start.seed <= 2]).verdict == "descriptive"
    )


def test_a_baseline_or_a_measure_that_is_not_there_is_refused(study):
    with pytest.raises(InputError, match="fits several arms"):
        compare_measured(study[2], "scribe")
    assert "is no arm" in harness("compare", study[0], "--baseline", "edit", expect=2).stderr
    with pytest.raises(InputError, match="Did you mean 'trials'"):
        compare_measured(study[2], None, "trails")


def test_plots_come_for_a_page_and_for_a_column(study):
    names = write_plots(compare_measured(study[2]), Path("plots"))
    assert names[:2] == ["memory_bytes", "forgetting"]
    assert Path("plots/memory_bytes.pdf").read_bytes().startswith(b"%PDF")
    assert Image.open("plots/memory_bytes.png").width == 1020  # 3.4 inches at 300 dots.


def test_games_are_paired_within_and_pooled_into_one_verdict():
    def idler(request):
        return api.Reply(text="Idle.") if request.is_handoff else api.act("select")

    able, runs = {"clerk": Scribe().reply, "courier": courier_player}, []
    for game, player in able.items():
        runs += api.sweep({"idle": idler, "able": player}, rom=game, seeds=3, turns=14, out=f"games/{game}")
    found = api.compare(runs)
    (contrast,) = found.contrasts
    assert len(found.arms) == 4 and found.measure == "mixed" and contrast.runs == (6, 6)
    assert {game: lead.n for game, lead in contrast.by_game.items()} == {"clerk.gb": 3, "courier.gb": 3}
    assert found.conclusion == ["able is ahead of idle, over 2 games together (p = 0.031)."]
    assert "3 on clerk.gb" in harness("compare", "games", "--plots", "plots").stdout
