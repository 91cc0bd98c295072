"""The page's own files, which the server and the static export share."""

from importlib.resources import files

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'"
)
_STATIC = files("harness.viewer") / "static"
_STYLES = ("theme.css", "content.css", "layout.css", "timeline.css")


def page_files(*, exported: bool) -> dict[str, bytes]:
    """Scripts and styles are each joined into one file, since a request for each delays the first screen."""
    scripts = sorted(file.name for file in _STATIC.iterdir() if file.name.endswith(".js"))
    scripts.sort(key=lambda name: name == "main.js")  # The others only declare.
    index = _joined("index.html").replace(b"{policy}", POLICY.encode())
    return {
        "index.html": index.replace(b"{source}", b"files" if exported else b"server"),
        "icon.svg": _joined("icon.svg"),
        "viewer.css": _joined(*_STYLES),
        "viewer.js": _joined(*scripts),
    }


def _joined(*names: str) -> bytes:
    return b"\n".join((_STATIC / name).read_bytes() for name in names)
