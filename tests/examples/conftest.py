import pytest

from tests.support.server import ENV, Server

ADDRESSES = ("OPENAI_BASE_URL", "MOONSHOT_BASE_URL")


@pytest.fixture
def serve(monkeypatch):
    """`serve(server)` points the libraries at a server on loopback, which may be any with a `url`."""

    def point_at(server):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        for name in ADDRESSES:
            monkeypatch.setenv(name, f"{server.url}/v1")
        return server

    return point_at


@pytest.fixture(autouse=True)
def offline(own_folders, serve, tmp_path, monkeypatch):
    """Telemetry is off, and a library's own files stay in the test's folder.

    Until a test calls `serve`, a request goes to a server that fails the test.
    """
    own_files = {name: str(tmp_path / "libraries") for name in ("MEM0_DIR", "XDG_DATA_HOME")}
    for name, value in (ENV | own_files | {"MEM0_TELEMETRY": "False"}).items():
        monkeypatch.setenv(name, value)
    for name in ("INSPECT_TELEMETRY", "OPENAI_API_BASE", "OPENROUTER_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    with Server() as unexpected:
        serve(unexpected)
        yield
    assert not unexpected.requests
