"""Keeping the folders and addresses of the machine that wrote a log out of the run."""

import re

from harness.common.paths import without_folders

_ADDRESS = re.compile(r"""https?://[^\s"'<>)\]]+""", re.IGNORECASE)
_SYSTEM_FOLDERS = (
    "Users|home|root|tmp|var|mnt|media|opt|srv|usr|etc|private|Volumes|Library|Applications"
    "|data|scratch|work|workspace|nfs|content"
)
# A model draws maps and lists moves with slashes, so in its words a path has to look like one.
_SURELY_A_PATH = re.compile(
    rf"""
    (?: file:// | (?<![\w./\\…~-]) (?!(?<=:)//) )
    (?: (?:[A-Za-z]:)? [/\\]{{1,4}} (?:{_SYSTEM_FOLDERS}) [/\\]      # It starts in a system's folder,
      | (?: [A-Z]:\\{{1,2}} | ~/ ) (?=\.?[^\W_]{{2}})                # on a drive or at home,
      | (?:[A-Za-z]:)? / (?= \w\S{{0,255}}/ [\w.-]{{1,255}} \.[A-Za-z]\w{{1,10}}\b )  # or ends in a file.
    )
    \S* (?: (?:[ ]\w+){{1,3}} [/\\] \S* )?                           # A user's name may hold spaces.
    """,
    re.VERBOSE,
)


def without_private_parts(text: str, *, by_model: bool) -> str:
    if by_model:
        return _SURELY_A_PATH.sub(lambda path: without_folders(path[0]), text)
    return without_folders(_ADDRESS.sub("[address]", text))
