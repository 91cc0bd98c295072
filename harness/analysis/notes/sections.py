"""The sections that a model has given its page, as opposed to entries such as `Cedar: S way`."""

import re

from harness.analysis.notes.beliefs import Rewrite
from harness.analysis.notes.cues import label_role
from harness.analysis.notes.statements import Statement
from harness.analysis.notes.words import fold

_BEARING = re.compile(r"(?:[NS][EW]?|[EW]|(?i:north|south|east|west|exits?))\b|[东南西北]")
_NAME_WITHIN = re.compile(r"(?<=[\s=(])[A-Z][a-z]+")


def sections_of(rewrite: Rewrite) -> list[str]:
    """Every heading, and each label that is a usual one, is in capitals, or opens no entry."""
    page, sections = rewrite.page, []
    names = {name for statement in page.statements for name in _NAME_WITHIN.findall(statement.text)}
    under_heading, end = False, 0
    for statement, start in zip(page.statements, page.starts, strict=True):
        is_heading, name = statement.role == "heading", statement.section
        under_heading = is_heading or (under_heading and rewrite.text.count("\n", end, start) < 2)
        end = start + len(statement.written)
        if not name or not (is_heading or statement.label in statement.written[: statement.lead]):
            continue
        plain = is_heading or name.isupper() or label_role(fold(name))
        if plain or not (under_heading or _is_entry(statement, names)):
            sections.append(name)
    return sections


def _is_entry(statement: Statement, names: set[str]) -> bool:
    """Its label is a place or a person: the page speaks of it elsewhere, or bearings follow."""
    return not names.isdisjoint(statement.section.split()) or bool(_BEARING.match(statement.text))
