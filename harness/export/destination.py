"""Where an export goes. It appears whole or not at all, replaces nothing, and never lies inside a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.errors import InputError
from harness.record.locate import refuse_inside_a_run


def choose_path(out: Path | None, stem: str, suffix: str) -> Path:
    """An export without a `suffix` is a folder. A file goes into `out` if that is a folder."""
    if out and not (suffix and out.is_dir()):
        return out
    folder = out or Path()
    path = folder / f"{stem}{suffix}"
    copies = 1
    while path.exists():
        copies += 1
        path = folder / f"{stem}-{copies}{suffix}"
    return path


@contextmanager
def draft_of(path: Path, *, folder: bool) -> Iterator[Path]:
    """A place to write, which becomes `path` when the block ends."""
    target = path.resolve()
    refuse_inside_a_run(path)
    _refuse_occupied(path)
    if target == Path.cwd():
        raise InputError("This export needs a folder of its own, not the current one. Choose another --out.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = TemporaryDirectory(".partial", ".", target.parent)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    with scratch:
        draft = Path(scratch.name, "draft")
        if folder:
            draft.mkdir()
        else:
            draft.touch()
        yield draft
        _refuse_occupied(path)
        if target.is_dir():
            target.rmdir()
        else:
            target.unlink(missing_ok=True)
        draft.rename(target)


def _refuse_occupied(path: Path) -> None:
    empty = not any(path.iterdir()) if path.is_dir() else path.is_file() and not path.stat().st_size
    if path.exists() and not empty:
        raise InputError(f"{path} already exists, and an export replaces nothing. Remove it or change --out.")
