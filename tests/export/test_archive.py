import shutil
import zipfile
from importlib.resources import files
from pathlib import Path

from tests.support.command import harness, report


def test_a_zip_holds_only_the_record_and_replays_elsewhere(run):
    own = {path.as_posix() for path in Path("run").rglob("*") if path.is_file() and path.name != ".lock"}
    for stray in (".env", "game/mine.gb", f"game/{'0' * 32}.bin", "frames/holiday.png"):
        (run.path / stray).write_bytes(b"private")
    (run.path / f"texts/{'1' * 32}.txt").symlink_to(run.path / ".env")
    with (run.path / "events.jsonl").open("ab") as log:
        log.write(b'{"type":"ope')
    assert harness("export", "run", "--format", "zip").stdout == "run.zip\n"
    with zipfile.ZipFile("run.zip") as archive:
        assert sorted(archive.namelist()) == sorted(own)
        assert archive.read("run/events.jsonl").endswith(b"}\n")
        archive.extractall("elsewhere")
    shutil.rmtree("run")
    proof = report("replay", "elsewhere/run", env={"HARNESS_HOME": "another-user"})
    assert (proof["ok"], proof["turns"], proof["checkpoints"]) == (True, 105, 1)


def test_a_users_rom_stays_out():
    rom = bytearray((files("harness.games") / "courier/courier.gb").read_bytes())
    rom[-16:] = b"a game of my own"
    Path("mine.gb").write_bytes(rom)
    harness("--model", "random", "--rom", "mine.gb", "--turns", 2, "--out", "run")
    shutil.copy("mine.gb", "run/game")
    harness("export", "run", "--format", "zip")
    with zipfile.ZipFile("run.zip") as archive:
        assert not [name for name in archive.namelist() if b"a game of my own" in archive.read(name)]
        archive.extractall("elsewhere")
    assert report("replay", "elsewhere/run", "--rom", "mine.gb", env={"HARNESS_HOME": "another-user"})["ok"]


def test_a_sweep_unpacks_into_one_folder():
    harness("sweep", "--model", "random", "--seeds", 2, "--turns", 2, "--rom", "courier", "--out", "study")
    harness("export", "study", "--format", "zip")
    shutil.unpack_archive("study.zip", "elsewhere")
    names = [[run["name"] for run in report("runs", folder)] for folder in ("study", "elsewhere/study")]
    assert names[0] == names[1] and len(names[0]) == 2
