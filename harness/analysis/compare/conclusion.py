"""What the tests allow to be said, in sentences."""

from collections.abc import Iterator

from harness.analysis.compare.contrasts import Contrast
from harness.analysis.compare.line_costs import LineCost
from harness.analysis.compare.measures import wording
from harness.analysis.compare.trends import Trend


def conclude(
    contrasts: list[Contrast], trends: list[Trend], lines: list[LineCost], measure: str
) -> list[str]:
    sentences = [_on_trend(each, measure) for each in trends]
    sentences += _on_contrasts(contrasts, measure, alone=not trends)
    if not contrasts and not trends:
        sentences.append("There are no two arms to test, so the result is descriptive.")
    return [*sentences, *map(_on_line, lines)]


def _on_trend(trend: Trend, measure: str) -> str:
    if trend.verdict == "differs" and trend.correlation:
        way = "rises" if trend.correlation > 0 else "falls"
        return f"{wording(measure).subject} {way} with {trend.field} (p = {trend.p_adjusted:.2g})."
    if trend.verdict == "descriptive":
        return f"There are too few distinct runs to test for a trend with {trend.field}. Play more seeds."
    return f"No trend with {trend.field} is shown, which does not show that there is none."


def _on_contrasts(contrasts: list[Contrast], measure: str, alone: bool) -> Iterator[str]:
    words = wording(measure)
    shown = [each for each in contrasts if each.verdict == "differs" and each.lead.value]
    for each in shown:
        lead = each.lead.value or 0
        ahead, behind = (each.first, each.second) if lead > 0 else (each.second, each.first)
        if len(each.by_game) > 1:
            by = f"over {len(each.by_game)} games together"
        elif each.by_game:
            by = f"on {min(each.by_game)}"
        else:
            by = "by " + words.margin.format(abs(lead) * words.scale, measure=measure)
        yield f"{ahead} is ahead of {behind}, {by} (p = {each.p_adjusted:.2g})."
    if undecided := [each for each in contrasts if each.verdict == "no_difference_shown"]:
        among = f"{undecided[0].first} and {undecided[0].second}"
        if len(undecided) > 1:
            among = "the other arms" if shown else "the arms"
        yield f"No difference between {among} is shown, which does not show that there is none."
    if few := [each for each in contrasts if each.verdict == "descriptive"]:
        whole = alone and len(few) == len(contrasts)
        which = "The result" if whole else f"For {len(few)} of the contrasts, the result"
        yield (
            f"{which} is descriptive: too few runs can be compared. Showing any difference takes at least "
            f"{max(each.runs_needed for each in few)} runs in each arm, from the same starts."
        )
    if hopeful := [each for each in undecided + few if each.runs_for_power]:
        best = min(hopeful, key=lambda each: each.runs_for_power or 0)
        yield (
            f"If the difference seen between {best.first} and {best.second} is real, about "
            f"{best.runs_for_power:,} runs in each arm would show it four times in five."
        )


def _on_line(line: LineCost) -> str:
    what = "planted line survived" if line.planted else "struck line stayed away"
    spans = []
    if line.lasted.value is not None:
        spans.append(f"for a median of {line.lasted.value:,.0f} turns")
    if line.to_the_end or not spans:
        spans.append(f"to the end in {line.to_the_end} of {line.runs} runs")
    sentence = f"In the arm {line.arm}, the {what} {', and '.join(spans)}."
    if (lost := line.turns_lost.value) is None:
        return sentence
    bound = "at least " if line.unfinished else ""
    turns = f"{bound}{abs(lost):,.1f} {'more' if lost >= 0 else 'fewer'} turns"
    return f"{sentence} On average a run took {turns} than its control to get as far."
