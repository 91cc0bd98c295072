"""The kinds of notebook, by the names that a rule uses."""

from harness.memory.notebooks.append import Append
from harness.memory.notebooks.base import Kind
from harness.memory.notebooks.custom import Custom
from harness.memory.notebooks.edit import Edit
from harness.memory.notebooks.none import NoNotebook
from harness.memory.notebooks.page import Page
from harness.memory.notebooks.pages import Pages
from harness.memory.notebooks.recall import Recall

NOTEBOOKS: dict[str, type[Kind]] = {
    "page": Page,
    "none": NoNotebook,
    "append": Append,
    "edit": Edit,
    "pages": Pages,
    "recall": Recall,
    "custom": Custom,
}
