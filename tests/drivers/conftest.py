from pathlib import Path

import pytest


@pytest.fixture
def short():
    """A rule file: `new`, with a handoff after every second turn."""
    Path("short.toml").write_text('extends = "new"\nhandoff_every = 2\n')
    return "short.toml"
