"""When each statement was first written. The page of that turn held all of its names and numbers."""

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.notes.claims import Claim, carried_over, holds_particulars, read_claims


class Source(Struct, frozen=True, gc=False, kw_only=True):
    """`wording` is the first. In version `n` the statement has survived `n - base` rewrites."""

    id: int
    wording: str
    turn: int
    by: str
    base: int
    reworded: int | None = None
    returned: int | None = None


class Sources:
    """`by_version[n]` has a source for each statement of version `n`, and version 0 is the blank page."""

    def __init__(self) -> None:
        self.by_version: list[list[Source]] = [[]]
        self._claims: list[Claim] = []
        # Each with the rewrites that it had survived.
        self._absent: dict[tuple[str, str], tuple[Source, int]] = {}
        self._count = 0

    def add(self, turn: int, text: str, by: str) -> None:
        version, before = len(self.by_version), self.by_version[-1]
        old, new = self._claims, read_claims(text)
        places = carried_over(old, new)
        sources = []
        for claim, place in zip(new, places, strict=True):
            if place is not None and claim.text == old[place].text:
                sources.append(before[place])
            elif place is not None and holds_particulars(before[place].wording, claim.text):
                sources.append(replace(before[place], reworded=turn))
            else:
                sources.append(self._arrival(claim, turn, by, version))
        # What a rollback undoes never happened, and a user's page starts a new story.
        if by == "user":
            self._absent.clear()
        elif by != "rollback":
            for place in sorted(set(range(len(old))).difference(places)):
                source = before[place]
                self._absent[old[place].opening, old[place].text] = source, version - 1 - source.base
        self.by_version.append(sources)
        self._claims = new

    def _arrival(self, claim: Claim, turn: int, by: str, version: int) -> Source:
        if earlier := self._absent.pop((claim.opening, claim.text), None):
            source, survived = earlier
            return replace(source, base=version - survived, returned=turn)
        self._count += 1
        return Source(id=self._count, wording=claim.text, turn=turn, by=by, base=version)
