"""What the server gives, and what it refuses."""

import http.client
import json
import os
import shutil
import socket
import sys
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from harness.record.run import Run
from harness.viewer import web
from harness.viewer.index import BLOCK_TURNS, LogIndex
from harness.viewer.library import Library
from harness.viewer.names import distinct_names, new_keys
from harness.viewer.turns import read_block
from tests.support import command
from tests.support.browser import viewer
from tests.support.scripted_runs import write_run


def ask(address, path, method="GET", **headers):
    """The path goes out as it is written, where a browser would tidy it."""
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


def contents(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


@pytest.mark.slow
def test_it_listens_on_loopback_alone(served):
    port = urlsplit(served).port
    sockets = [each for child in psutil.Process().children() for each in child.net_connections()]
    assert {each.laddr.ip for each in sockets if each.laddr.port == port} == {"127.0.0.1"}


@pytest.mark.parametrize("host", ["example.test", "localhost.example.test", "127.0.0.1.example.test:80", ""])
def test_another_host_name_is_refused(served, host):
    assert ask(served, "/data/listing", Host=host).status == 400
    assert ask(served, "/data/listing", Host="localhost:9").status == 200


def test_it_is_read_only_under_a_strict_policy(served):
    for method in ("POST", "PUT", "DELETE"):
        assert ask(served, "/data/listing", method).status == 405
    for path in ("/", "/viewer.js", "/data/listing"):
        policy = ask(served, path).getheader("Content-Security-Policy")
        assert "default-src 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize(
    "path",
    [
        "/../server.py",
        "/..%2Fserver.py",
        "/data/runs/..%2F..%2Fbodies/outline",
        "/data/runs/hostile/run.json",
        "/data/runs/hostile/frames/..%2Frun.json.png",
        "/data/runs/hostile/frames/nothing.png",
        "/data/runs/hostile/turns/99999999999999999999",
        "/data/runs/hostile/requests/0/999",
        "/data/pairs/hostile/seed1/other/0",
        "/data/comparisons/nothing",
    ],
)
def test_nothing_else_is_served(served, path):
    assert ask(served, path).status == 404


def test_links_out_of_the_given_folder_are_not_followed(library, tmp_path):
    shutil.copytree(library / "logs/hostile", tmp_path / "received/run")
    (tmp_path / "received/linked").symlink_to(library / "logs/sculpted")
    frame = next((tmp_path / "received/run/frames").iterdir())
    frame.unlink()
    frame.symlink_to(library / "bodies")
    with viewer("received") as address:
        listing = json.loads(ask(address, "/data/listing").body)
        assert [[run["name"] for run in listing[kind]] for kind in ("runs", "damaged")] == [
            ["run"],
            ["linked"],
        ]
        assert ask(address, "/data/runs/linked/outline").status == 404
        assert ask(address, f"/data/runs/run/frames/{frame.name}").status == 404


def test_the_bytes_are_those_that_the_host_received_and_reading_alters_nothing(served, library):
    before = contents(library / "logs/sculpted")
    received = (library / "bodies").read_bytes().split(b"\0")
    block = json.loads(ask(served, "/data/runs/sculpted/requests/0").body)
    assert len(block["requests"]) == len(received) > 20 and "9" in block["interventions"]
    for number, body in enumerate(received):
        assert ask(served, f"/data/runs/sculpted/requests/0/{number}").body == body
    for part in ("outline", "turns/0", "notes/0", "findings", "measure"):
        assert ask(served, f"/data/runs/sculpted/{part}").status == 200
    assert contents(library / "logs/sculpted") == before


@pytest.mark.parametrize("name", ["sculpted", "sweep/seed1", "z-fork"])
def test_an_index_that_grew_in_torn_pieces_agrees_with_the_record(library, tmp_path, name):
    whole = Run(library / "logs" / name)
    data = (whole.path / "events.jsonl").read_bytes()
    shutil.copy(whole.path / "run.json", tmp_path)
    index = LogIndex(Run(tmp_path))
    for start in range(0, len(data), 777):
        with (tmp_path / "events.jsonl").open("ab") as log:
            log.write(data[start : start + 777])
        index.catch_up()
    assert (index.damage, index.totals) == (None, whole.totals)
    assert len(index.block_starts) == 1 + len(whole.turns) // BLOCK_TURNS
    blocks = [read_block(index, block) for block in range(index.blocks)]
    shown = [block["notes"][turn.version].text for block in blocks for turn in block["turns"]]
    assert shown == [turn.notes for turn in whole.turns]
    assert index.series.notes_chars == [len(turn.notes) for turn in whole.turns]
    assert index.series.sculptor_cost[-1] == pytest.approx(whole.totals.sculptor.cost_usd, abs=1e-6)
    assert index.series.player_cost[-1] == pytest.approx(whole.totals.player.cost_usd, abs=1e-6)


def test_a_fork_with_new_notes_has_no_cost_of_its_own_before_it_plays(library):
    command.harness("fork", f"{library}/logs/a parent@5", "--plant", "A line.", "--turns", 6, "--out", "fork")
    index = LogIndex(Run("fork"))
    index.catch_up()
    assert (index.series.player_cost, index.series.notes_chars[4] > 0) == ([None] * 5 + [0], True)


def test_the_turns_before_a_damaged_line_keep_their_notes_and_habits():
    log = write_run(Path("run"), 3, {2: "The key is in the shed."}).path / "events.jsonl"
    log.write_bytes(log.read_bytes().replace(b'"call","turn":3,', b'"call","turn":,'))
    view = Library([Path("run")]).view("run")
    assert list(view.auditor().notes(0)) == [1] and view.habits()["Updates"] == "1, the last at turn 2"
    assert view.row()["status"] == "damaged"


def test_a_run_that_takes_the_folder_of_another_replaces_it(library, tmp_path):
    shutil.copytree(library / "logs/hostile", tmp_path / "run")
    with viewer("run") as address:
        assert json.loads(ask(address, "/data/runs/run/outline").body)["run"]["turns"] == 21
        shutil.rmtree(tmp_path / "run")
        shutil.copytree(library / "logs/z-fork", tmp_path / "run")
        assert json.loads(ask(address, "/data/runs/run/outline").body)["run"]["turns"] == 8


def test_runs_of_one_name_are_told_apart(tmp_path):
    names = distinct_names([tmp_path / "one/run", tmp_path / "two/run", tmp_path / "two/other"])
    assert names == ["one/run", "two/run", "other"]
    assert new_keys(["a b", "A-B", "..", "红/#?"]) == ["a-b", "A-B-2", "run", "红"]


def test_bad_input_is_named(tmp_path):
    assert "There is no run 'nothing'" in command.harness("view", "nothing", expect=2).stderr
    (tmp_path / "papers/drafts").mkdir(parents=True)
    assert "holds none" in command.harness("view", "papers", expect=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in command.harness("view", "--port", taken.getsockname()[1], expect=2).stderr


@pytest.mark.parametrize(("other_user", "accepted"), [(False, True), (True, False)])
def test_on_linux_only_ones_own_user_can_connect(monkeypatch, other_user, accepted):
    if sys.platform != "linux":
        pytest.skip("only Linux says who connects")
    if other_user:  # A test cannot become someone else, so the server is told that it is.
        monkeypatch.setattr(web, "_ROOT", -1)
        monkeypatch.setattr(os, "getuid", lambda: -1)
    with web.listen(0) as port, socket.create_connection(port.getsockname()):
        port.setblocking(False)
        with nullcontext() if accepted else pytest.raises(BlockingIOError):
            port.accept()[0].close()
