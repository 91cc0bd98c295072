"""Keeping the folders of a user's machine out of what is recorded."""

import re

_NAME = r"""[^\s/\\"'`<>|:,;()\[\]{}]{1,255}+"""
_SLASH = r"[/\\]{1,4}+"
_ROOT = rf"(?:(?<![\w./\\…~-])(?!(?<=:)//)(?:~|[A-Za-z]:)?|(?<=file://)){_SLASH}"
# Only a user's own folder may hold spaces, since elsewhere a space is likelier to end the path.
_USER = rf"(?:Users|home){_SLASH}{_NAME}(?: {_NAME}){{0,3}}"
_HOME_OR_FOLDERS = re.compile(
    rf"{_ROOT}(?:{_USER}{_SLASH}(?:{_NAME}{_SLASH})*|(?P<home>(?:Users|home){_SLASH}{_NAME})|(?:{_NAME}{_SLASH})+)"
)


def without_folders(text: str) -> str:
    """`text` with each absolute path cut to its last name, as in …/model.gguf. A home folder becomes ~."""
    return _HOME_OR_FOLDERS.sub(lambda path: "~" if path["home"] else "…/", text)
