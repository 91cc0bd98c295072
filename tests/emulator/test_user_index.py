from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.common.user_index import recall, remember


def test_entries_are_kept_apart_and_replaced():
    assert recall("roms", "key") is None
    remember("roms", "key", "first")
    remember("cores", "key", "其他")
    remember("roms", "key", "second")
    assert (recall("roms", "key"), recall("cores", "key")) == ("second", "其他")


def test_a_key_is_never_a_path(tmp_path):
    for key in ("../../outside", "/", "a\0b", "x" * 5000):
        remember("address", key, "value")
        assert recall("address", key) == "value"
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {
        tmp_path / "user-index/address"
    }


def test_concurrent_writers_leave_whole_values():
    values = [str(digit) * 20_000 for digit in range(8)]

    def write_and_read(value):
        remember("roms", "shared", value)
        return recall("roms", "shared")

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(write_and_read, values * 10)) <= set(values)


def test_an_unwritable_home_stops_nothing(monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("HARNESS_HOME", "file/index")
    remember("roms", "key", "value")
    assert recall("roms", "key") is None
