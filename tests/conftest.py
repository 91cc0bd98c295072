import os
import signal

import pytest
from hypothesis import settings

from harness.emulator import process
from tests.support.warm import CAN_FORK
from tests.support.warm_workers import forking_subprocess, warm_emulators

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# A shell starts a background job with Ctrl-C ignored, and several tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

# These compile, encode, play at length or start many processes. Tests that use a browser are slow too.
SLOW = (
    "analysis/compare/test_compare.py",
    "analysis/test_stalls.py",
    "clerk/test_trials.py",
    "courier/test_cartridge.py::test_the_bundled_roms",
    "courier/test_game.py",
    "courier/test_players.py",
    "drivers/",
    "emulator/test_check.py",
    "emulator/test_game.py::test_no_wall_clock",
    "emulator/test_game.py::test_pyboys_clock_is_unmoved",
    "emulator/test_presses.py",
    "emulator/test_worker.py",
    "export/test_video.py",
    "memory/test_designs.py::test_a_design_plays",
    "memory/test_designs.py::test_a_sculptor",
    "probes/test_probes.py",
    "record/test_held.py::test_it_agrees_with_state_through",
    "referee/test_numbers.py",
    "referee/test_referee.py",
    "session/test_money.py",
    "sweeps/test_sweep.py",
    "viewer/test_firefox.py",
    "_of_courier_",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames or any(part in item.nodeid for part in SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Each test has its own working folder and user index, and none of the user's keys."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HARNESS_HOME", str(tmp_path / "user-index"))
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL", "_AUTH_TOKEN")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True, scope="module")
def warm_workers(request):
    """Emulator workers are forks, except in files that look for them among this process's children."""
    with pytest.MonkeyPatch.context() as patch:
        if CAN_FORK and ".children(" not in request.path.read_text(encoding="utf-8"):
            patch.setattr(process, "subprocess", forking_subprocess(warm_emulators))
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))


def fail_if_skipped(report):
    """CI installs all that the tests need, so there a skip means that something went untested."""
    if report.skipped and os.environ.get("HARNESS_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped, which CI does not allow: {report.longrepr}"
    return report
