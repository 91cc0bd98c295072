"""The static export's files. tests/viewer opens them in a browser."""

from pathlib import Path

from harness.export import site
from harness.viewer.library import Library
from tests.support.command import harness
from tests.support.scripted_runs import write_run


def test_a_fork_and_its_parent_are_the_first_pair_to_get_a_diff(monkeypatch):
    for seed, name in enumerate(["a", "parent"]):
        harness(
            "--model", "random", "--rom", "courier", "--seed", seed, "--turns", 2, "--out", f"runs/{name}"
        )
    harness("fork", "runs/parent@1", "--seed", 0, "--out", "runs/fork")
    monkeypatch.setattr(site, "MOST_DIFFED_PAIRS", 1)
    Path("site").mkdir()
    site.Site(Path("site"), lambda task, total: lambda: None).write(Library([Path("runs")]))
    assert [path.parts[-2:] for path in Path("site/data/pairs").glob("*/*")] == [("fork", "parent")]


def test_a_damaged_log_stops_the_export():
    log = write_run(Path("run"), 3).path / "events.jsonl"
    log.write_bytes(log.read_bytes().replace(b'"played"', b'"plaid"', 1))
    assert "damaged at line 3" in harness("export", "run", "--format", "html", expect=2).stderr
    assert not Path("run-html").exists()
