"""The page's own files, which the server and the static export share."""

from importlib.resources import files

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'"
)


def page_files(*, exported: bool) -> dict[str, bytes]:
    found = {
        file.name: file.read_bytes()
        for file in files("harness.viewer").joinpath("static").iterdir()
        if file.name.endswith((".html", ".js", ".css", ".svg"))
    }
    index = found["index.html"].replace(b"{policy}", POLICY.encode())
    return {**found, "index.html": index.replace(b"{source}", b"files" if exported else b"server")}
