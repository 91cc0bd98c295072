import os
import shutil
from unittest import mock

import pytest

import harness
from harness.record.run import Run


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    home = tmp_path_factory.mktemp("played")
    with mock.patch.dict(os.environ, HARNESS_HOME=str(home / "user-index")):
        return harness.play("explorer", rom="courier", turns=105, out=home / "run").path


@pytest.fixture
def run(played, tmp_path):
    """A copy of its own, in ./run."""
    return Run(shutil.copytree(played, tmp_path / "run"))
