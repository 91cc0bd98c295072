// What probes have found. Unlike the audit's leads, it was checked against a known truth.
"use strict";

function lapseCard(data, { kind, text, turn, rewrite }) {
  const links = turnButtons(data, [turn, "End of the window"], rewrite != null && [rewrite, "Rewrite that did it"]);
  return callout("red.lapse", `Probe: ${kind}`, prose(text), links);
}

function describeLapses(data, turn) {
  return data.lapses.filter((lapse) => lapse.turn === turn || lapse.rewrite === turn).map((lapse) => lapseCard(data, lapse));
}

function probeList(data) {
  const { reports, problem } = data.probes;
  if (problem) return [callout("red", "The probes cannot be read", prose(problem))];
  return reports.map(({ reader, questions, right, wrong, lapses, left_out, stopped }) => [
    el("h3.checked", `✓ Checked against ${questions === "milestones" ? "the referee" : questions}`),
    prose(`${reader} read the memory: ${counted(right, "answer")} right, ${count(wrong)} wrong.`, ".faint"),
    stopped && callout("amber", "This probe stopped early", prose(stopped)),
    lapses.map((lapse) => lapseCard(data, lapse)),
    left_out > 0 && el("p.faint", `Not shown: ${counted(left_out, "lapse")}.`),
  ]);
}
