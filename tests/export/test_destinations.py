from pathlib import Path

import pytest

from tests.support.command import harness, report


def names_here():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("kind", ["csv", "html"])
def test_nothing_is_replaced(run, kind):
    Path("mine").mkdir()
    Path("mine/thesis").write_text("Years of work.", encoding="utf-8")
    for out in ["mine/thesis", *(["mine"] if kind == "html" else [])]:
        assert "already exists" in harness("export", "run", "--format", kind, "--out", out, expect=2).stderr
    assert [path.read_text(encoding="utf-8") for path in Path("mine").iterdir()] == ["Years of work."]


def test_a_name_that_was_not_given_is_a_new_one(run):
    assert [report("export", "run", "--format", "zip")["path"] for _ in range(2)] == ["run.zip", "run-2.zip"]
    Path("shelf").mkdir()
    assert Path(report("export", "run", "--format", "csv", "--out", "shelf")["path"]) == Path("shelf/run.csv")


def test_nothing_goes_inside_a_run(run):
    Path("shortcut").symlink_to(run.path / "frames")
    before = sorted(run.path.rglob("*"))
    for arguments, cwd in [
        (["--out", "run/new/x.zip"], None),
        (["--out", "shortcut/x.zip"], None),
        ([], "run"),
    ]:
        done = harness("export", run.path, "--format", "zip", *arguments, cwd=cwd, expect=2)
        assert "inside the run" in done.stderr
    assert sorted(run.path.rglob("*")) == before


@pytest.mark.parametrize("kind", ["html", "zip", "mp4"])
def test_a_linked_screenshot_stops_an_export_and_leaves_nothing(run, kind):
    frame = run.stored_path("frames", run.turns[3].frame)
    frame.rename("private.png")
    frame.symlink_to(Path("private.png").resolve())
    before = names_here()
    assert "is a link" in harness("export", "run", "--format", kind, expect=2).stderr
    assert names_here() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["csv", "--thoughts"], "are for mp4 and gif"),
        (["zip", "--out", "-"], "are for jsonl and csv"),
        (["gif", "--turns", "ten"], "takes a range"),
        (["gif", "--turns", "500-"], "has played 105"),
        (["gif", "--fps", "nan"], "--fps must be"),
        (["zip", "--out", "run/../file/under"], "Cannot write"),
    ],
)
def test_bad_options_are_named(run, arguments, cause):
    Path("file").touch()
    assert cause in harness("export", "run", "--format", *arguments, expect=2).stderr
