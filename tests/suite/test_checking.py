"""A published result is checked, and whatever is wrong with it is refused."""

import json
import random
import re
import shutil
import zipfile
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

import harness as api
from harness.errors import InputError
from harness.record import events as ev
from harness.record.run import Run, reply_digest
from harness.record.unpacking import unpack_runs
from harness.rules import fingerprint
from harness.session.rule_changes import with_settings
from tests.support.command import harness, report


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """A frontier model's result on two seeds."""
    folder = tmp_path_factory.mktemp("published") / "examples"
    harness("examples", "--out", folder)
    return folder / "benchmark.zip"


def run_of(budget=250, seed=9001):
    return next(Path("result").rglob(f"*-{budget}-seed{seed}"))


@pytest.fixture
def run(published):
    """The published result is unpacked, and this is the first of its runs to be replayed."""
    shutil.unpack_archive(published, "result")
    return run_of(1000)


def packed():
    return shutil.make_archive("altered", "zip", "result")


def refusal(exit_code):
    done = harness("bench", "--check", packed(), expect=exit_code)
    assert not done.stdout and "harness-check-" not in done.stderr
    return done.stderr


def set_in_header(run, path, value):
    header = table = json.loads((run / "run.json").read_bytes())
    *outer, last = path.split(".")
    for key in outer:
        table = table[key]
    table[last] = value
    (run / "run.json").write_text(json.dumps(header))


def set_rule(run, change, name=None):
    """As a careful cheat would, with a fingerprint to match."""
    rule = change(Run(run).header.setup.rule)
    set_in_header(run, "setup.rule", msgspec.to_builtins(rule))
    set_in_header(run, "setup.fingerprint", fingerprint(rule))
    if name:
        set_in_header(run, "setup.rule_name", name)


def write_log(run, events):
    """With sums to match."""
    totals, lines = ev.Totals(), []
    for event in events:
        totals.count(event)
        summed = replace(event, totals=totals, slips=None) if isinstance(event, ev.Ended) else event
        lines.append(msgspec.json.encode(summed) + b"\n")
    (run / "events.jsonl").write_bytes(b"".join(lines))


def first_miss(events):
    return next(
        at for at, each in enumerate(events) if isinstance(each, ev.Trial) and each.outcome != "right"
    )


@pytest.mark.slow
def test_the_published_result_passes_however_it_is_packed(published, run):
    result = report("bench", "--check", published)
    assert result["checked"] and result["shortened"] and result["seeds"] == [9001, 9002]
    assert not Path("logs").exists()
    write_log(run, Run(run).events)  # So the edits below fail for what they change.
    set_rule(run, lambda rule: rule)
    for name in ("sitecustomize.py", "conftest.py", run.relative_to("result") / "notebook.py"):
        Path("result", name).write_text("open('ran', 'w')")
    assert report("bench", "--check", packed())["retention"] == result["retention"]
    assert not Path("ran").exists()


@pytest.mark.slow
def test_without_its_last_seed_it_is_shorter_still(run):
    for budget in (250, 500, 1000):
        shutil.rmtree(run_of(budget, 9002))
    assert "Shortened: 1 of the suite's 6 seeds" in harness("bench", "--check", packed()).stdout


@pytest.mark.slow
@pytest.mark.parametrize("thoroughness", ["reply", "hash", "buttons"])
def test_a_changed_answer_is_caught(run, thoroughness):
    events = Run(run).events
    turn = events[first_miss(events)].turn
    for at, event in enumerate(events):
        if isinstance(event, ev.Call) and (event.turn, event.role) == (turn, "player"):
            press = api.ToolCall(event.reply.calls[-1].id, "press_button", '{"buttons": ["select"]}')
            reply = replace(event.reply, calls=(*event.reply.calls[:-1], press))
            sent = event.sent if thoroughness == "reply" else replace(event.sent, reply=reply_digest(reply))
            events[at] = replace(event, reply=reply, sent=sent)
        elif isinstance(event, ev.Played) and event.turn == turn and thoroughness == "buttons":
            events[at] = replace(event, buttons=("select",))
    write_log(run, events)
    assert f"{run.name} was altered" in refusal(1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "forge",
    [
        lambda trial: [replace(trial, outcome="right", answer=trial.truth)],
        lambda trial: [replace(trial, kind="read")],
        lambda trial: [replace(trial, outcome="right"), trial],
        lambda trial: [],
    ],
    ids=["made right", "made not to count", "answered twice", "removed"],
)
def test_a_changed_trial_is_caught(run, forge):
    events = Run(run).events
    at = first_miss(events)
    number = events[at].number
    events[at : at + 1] = forge(events[at])
    write_log(run, events)
    assert f"trial {number} is" in refusal(1)


@pytest.mark.slow
def test_a_run_with_more_memory_cannot_pass_for_one_with_less(run):
    shutil.rmtree(poorer := run_of(250))
    shutil.copytree(run, poorer)
    assert "both play seed 9001 with 1,000 bytes" in refusal(2)
    set_in_header(poorer, "setup.rule.memory_bytes", 250)
    assert "fingerprint" in refusal(2)
    set_rule(poorer, lambda _: with_settings("", Run(run).header.setup.rule, {"memory_bytes": 250})[1])
    assert f"{poorer.name} was altered" in refusal(1)


@pytest.mark.slow
def test_a_good_seed_cannot_pass_for_another(run):
    shutil.rmtree(other := run_of(1000, 9002))
    shutil.copytree(run, other)
    set_in_header(other, "seed", 9002)
    set_in_header(other, "player_seed", 9002)
    assert f"{other.name} was altered" in refusal(1)


@pytest.mark.slow
def test_notes_cannot_be_slipped_in(run):
    events = Run(run).events
    at = first_miss(events)
    events.insert(at, ev.Notes(turn=events[at].turn, text="The answers", by="user"))
    write_log(run, events)
    assert "cannot come here" in refusal(1)


@pytest.mark.slow
@pytest.mark.parametrize("store", ["frames", "texts", "checkpoints", "game"])
@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-40])])
def test_a_stored_file_that_is_missing_or_cut_is_caught(run, store, harm):
    harm(min((run / store).iterdir()))
    assert run.name in refusal(2 if store == "game" else 1)


@pytest.mark.parametrize(
    ("left_out", "named"),
    [
        ([(250, 9002)], "seed 9002 with 250 bytes"),
        ([(250, 9001), (250, 9002)], "seed 9001 with 250 bytes"),
        ([(250, 9001), (500, 9001), (1000, 9001)], "seed 9001 with 250 bytes"),
    ],
    ids=["a run", "a budget", "the first seed"],
)
def test_leaving_out_is_caught(run, left_out, named):
    for cell in left_out:
        shutil.rmtree(run_of(*cell))
    assert f"incomplete. The run of {named}: missing" in refusal(2)


def test_an_export_says_that_an_unfinished_result_has_no_score(run):
    def said(folder):
        return harness("export", folder, "--format", "zip").stderr

    assert "no score" not in said("result") + said(run)
    log = run / "events.jsonl"
    log.write_bytes(log.read_bytes().partition(b'{"type":"played","turn":51,')[0])
    assert re.search("no score.*seed 9001 with 1,000 bytes: killed after turn 50 of 122", said("result"))
    shutil.rmtree(run)
    assert re.search("no score.*seed 9001 with 1,000 bytes: missing", said("result"))


@pytest.mark.parametrize(("outcome", "exit_code"), [(None, 2), ("turn_limit", 2), ("won", 1), ("quit", 1)])
def test_a_run_cannot_end_after_its_easy_first_half(run, outcome, exit_code):
    limits = ev.Limits(60 if outcome == "turn_limit" else 122)
    events = [each for each in Run(run).events if each.turn <= 60 and not isinstance(each, ev.Ended)]
    events = [replace(each, limits=limits) if isinstance(each, ev.Opened) else each for each in events]
    ending = [ev.Ended(turn=60, outcome=outcome, totals=ev.Totals(), limits=limits)] if outcome else []
    write_log(run, events + ending)
    assert ("does not follow" if exit_code == 1 else "after turn 60 of 122") in refusal(exit_code)


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("seed", 7, "its seed"),
        ("player_seed", 9002, "its seed"),
        ("rom.sha256", "ab" * 32, "another game or edition"),
        ("milestones.since", 122, "another referee"),
        ("milestones", None, "another referee"),
        ("save", "ab" * 16, "battery save"),
        ("core.name", "mgba", "another core"),
        ("imported", True, "imported"),
        ("setup.rule", None, "imported"),
        ("setup.model.name", "another", "another player"),
        ("setup.model.effort", "high", "another player"),
        ("setup.model.provider", "builtin", "falsely labelled"),
        ("setup.rule_name", "append+memory_bytes=1000", "is not that rule"),
        ("setup.rule_name", "mine", "another rule"),
        ("format", 99, "format 99"),
        ("seed", "nine", "damaged"),
    ],
)
def test_a_header_that_is_not_the_suites_is_refused(run, path, value, cause):
    set_in_header(run, path, value)
    assert cause in refusal(2)


@pytest.mark.parametrize(
    ("changes", "name", "cause"),
    [
        ({"memory_bytes": 2000}, "mine", "its memory_bytes"),
        ({"budget": None}, "mine", "handoff is not bounded"),
        ({"handoff_every": 200}, "mine", "length of a window"),
        ({"goal": "Pete lives at 68."}, None, "is not that rule"),
    ],
)
def test_a_rule_that_is_not_the_suites_is_refused(run, changes, name, cause):
    set_rule(run, lambda rule: replace(rule, **changes), name)
    assert cause in refusal(2)


def test_one_run_cannot_have_words_of_its_own(run):
    for each in run.parent.iterdir():
        set_rule(each, lambda rule, each=each: replace(rule, goal=f"Hints for {each.name}"), "mine")
    assert "another rule" in refusal(2)


@pytest.mark.slow
def test_a_fork_and_a_sculptor_are_refused(run):
    harness("fork", f"{run}@60", "--turns", 61, "--out", "fork")
    shutil.move("fork", run.with_name("fork"))
    assert "it is a fork" in refusal(2)
    shutil.rmtree(run.with_name("fork"))
    model = msgspec.to_builtins(Run(run).header.setup.model)
    set_in_header(
        run, "setup.sculptor", {"model": model, "policy_name": "p", "policy": {}, "fingerprint": ""}
    )
    assert "it had a sculptor" in refusal(2)


@pytest.mark.parametrize("name", ["run.json", "events.jsonl"])
def test_half_a_run_is_refused(run, name):
    (run / name).unlink()
    assert f"no {name}" in refusal(2)


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("../run.json", {}, "leads outside"),
        ("{cwd}/run.json", {}, "leads outside"),
        ("..\\run.json", {}, "leads outside"),
        ("link", {"external_attr": 0o120777 << 16}, "leads outside"),
        ("{first}", {}, "twice"),
        ("./{first}", {}, "twice"),
        ("{first}/run.json", {}, "Cannot unpack"),
        ("odd", {"compress_type": zipfile.ZIP_BZIP2}, "unusual method"),
    ],
)
def test_an_entry_that_no_export_writes_is_refused(published, name, settings, cause):
    with zipfile.ZipFile(shutil.copy(published, "odd.zip"), "a") as archive:
        entry = zipfile.ZipInfo(name.format(first=archive.namelist()[0], cwd=Path.cwd()))
        for setting in settings.items():
            setattr(entry, *setting)
        archive.writestr(entry, "{}")
    assert cause in harness("bench", "--check", "odd.zip", expect=2).stderr
    assert not Path("run.json").exists()


def test_a_zip_that_is_empty_or_too_large_is_refused(published, monkeypatch):
    zipfile.ZipFile("empty.zip", "w").close()
    assert "holds no runs" in harness("bench", "--check", "empty.zip", expect=2).stderr
    monkeypatch.setattr("harness.record.unpacking.MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(InputError, match="over the limit"):
        api.bench(check=published)


@pytest.mark.slow
def test_damage_to_the_zip_is_refused_or_changes_nothing(published):
    def contents(data):
        Path("damaged.zip").write_bytes(data)
        shutil.rmtree("unpacked", ignore_errors=True)
        unpack_runs(Path("damaged.zip"), Path("unpacked"))
        return {path: path.read_bytes() for path in Path("unpacked").rglob("*") if path.is_file()}

    data, chance = published.read_bytes(), random.Random(1)
    whole = contents(data)
    for broken in (b"", b"no zip", data[: len(data) // 2], data[:-10]):
        with pytest.raises(InputError, match="damaged"):
            contents(broken)
    refused = 0
    for at in [*chance.sample(range(len(data)), 15), *chance.sample(range(len(data) - 300, len(data)), 15)]:
        try:
            assert contents(data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :]).items() <= whole.items()
        except InputError:
            refused += 1
    assert refused > 10
