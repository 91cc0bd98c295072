"""The kinds of notebook and window, by the names that a rule uses."""

from harness.memory.notebooks.append import Append
from harness.memory.notebooks.base import Kind
from harness.memory.notebooks.custom import Custom
from harness.memory.notebooks.edit import Edit
from harness.memory.notebooks.none import NoNotebook
from harness.memory.notebooks.page import Page
from harness.memory.notebooks.pages import Pages
from harness.memory.notebooks.recall import Recall
from harness.memory.windows.base import Window
from harness.memory.windows.compacted import Compacted
from harness.memory.windows.handoff import HandoffWindow
from harness.memory.windows.masked import Masked
from harness.memory.windows.sliding import Sliding
from harness.memory.windows.whole import Whole
from harness.memory.windows.wipe import Wipe

NOTEBOOKS: dict[str, type[Kind]] = {
    "page": Page,
    "none": NoNotebook,
    "append": Append,
    "edit": Edit,
    "pages": Pages,
    "recall": Recall,
    "custom": Custom,
}
WINDOWS: dict[str, type[Window]] = {
    "handoff": HandoffWindow,
    "wipe": Wipe,
    "sliding": Sliding,
    "whole": Whole,
    "masked": Masked,
    "compacted": Compacted,
}
