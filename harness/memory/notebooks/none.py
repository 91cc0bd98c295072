"""No notebook, and no tool for one."""

from harness.memory.notebooks.base import Kind


class NoNotebook(Kind):
    passage = "You have no notes."

    def offer(self) -> tuple[()]:
        return ()

    def shown(self, page: str) -> None:
        return None
