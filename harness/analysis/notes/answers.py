"""Wrong answers that the notes explain: they had lost the truth, or they held what was answered."""

import re
from itertools import takewhile

from harness.analysis.notes.beliefs import Rewrite
from harness.analysis.notes.claims import read_claims
from harness.analysis.notes.findings import Evidence, Finding, Kind, quoted
from harness.analysis.notes.words import fold, words_of
from harness.record.events import Trial


def explain(trial: Trial, rewrites: list[Rewrite]) -> Finding | None:
    """`rewrites` are those before the trial. What was never written down is no failure of the notes."""
    if trial.outcome == "right" or not rewrites or _saying(rewrites[-1].text, trial.subject, trial.truth):
        return None
    for rewrite in takewhile(lambda each: each.turn >= (trial.told_at or 0), reversed(rewrites)):
        if trial.told_at is not None and (quote := _saying(rewrite.old_text, trial.subject, trial.truth)):
            text = f"A rewrite left out {quoted(quote)}."
            return _finding("dropped", rewrite, text, Evidence(rewrite.turn - 1, "left out", quote), trial)
    quote = _saying(rewrites[-1].text, trial.subject, trial.answer)
    if quote is None or trial.outcome == "abstained":
        return None
    *_, first = takewhile(lambda each: _saying(each.text, trial.subject, trial.answer), reversed(rewrites))
    text = f"The notes held {quoted(quote)}."
    return _finding("misled", first, text, Evidence(rewrites[-1].turn, "held", quote), trial)


def _finding(kind: Kind, rewrite: Rewrite, text: str, evidence: Evidence, trial: Trial) -> Finding | None:
    if kind == "dropped" and rewrite.by != "player":
        return None
    return Finding(kind=kind, turn=rewrite.turn, text=text, weight=1, evidence=(evidence,)).followed_by(
        "wrong_answer",
        f"At turn {trial.turn}, {quoted(trial.question)} was answered {quoted(trial.answer)}, "
        f"and the truth was {quoted(trial.truth)}.",
    )


def _saying(page: str, subject: str, value: str) -> str | None:
    """The statement that gives `value`, if it or the start of its line names the subject."""
    words = re.findall(r"\w+", fold(value))
    if not words or words[0] not in fold(page):
        return None
    phrase = re.compile(r"(?<![a-z\d])" + r"\W+".join(words) + r"(?![a-z\d])")
    about = words_of(subject)
    for claim in read_claims(page):
        if phrase.search(fold(claim.text)):
            context = words_of(f"{claim.opening} {claim.statement.quote}")
            if not about or not about.isdisjoint(context):
                return claim.statement.quote
    return None
