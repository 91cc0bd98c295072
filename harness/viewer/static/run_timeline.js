// Which lanes a run has. One with nothing to show is left out.
"use strict";

const isIntervention = (decision) => decision.action !== "pass_through";

function rolledBack({ decisions }) {
  return decisions
    .filter((decision) => decision.action === "rollback")
    .map(({ turn, to_turn }) => ({ from: to_turn + 1, to: turn, label: `rolled back at turn ${count(turn)}` }));
}

function runLanes(data) {
  return [...trialLanes(data), ...markLanes(data), ...plotLanes(data)];
}

function markLanes({ run, outline: { marks }, audit, lapses }) {
  const at = (turns, label) => turns.map((from) => ({ from, label }));
  const stalls = audit.findings.filter((finding) => finding.kind === "stall");
  const leads = audit.findings.filter((finding) => finding.kind !== "stall" && finding.kind !== "refused");
  const decisions = marks.decisions.map(({ turn, action }) => ({ from: turn, label: spaced(action) }));
  // In a game of trials, they only count the questions.
  const milestones = run.has_trials ? [] : marks.milestones;
  const lanes = [
    ["Milestones", "green", milestones.map(({ turn, name }) => ({ from: turn, label: name })), run.milestones_of],
    ["Handoffs", "grey", at(marks.handoffs, "handoff")],
    ["Cuts", "grey", at(marks.cuts, "the window was cut with no handoff")],
    ["No handoff", "red", at(marks.failed_handoffs, "no usable handoff was given")],
    ["Rewrites", "blue", at(marks.rewrites, "the notes were rewritten")],
    ["Refused", "red", marks.refusals.map(({ turn, answer }) => ({ from: turn, label: answer }))],
    ["Served by", "amber", serverChanges(marks).map((change) => ({ from: change.turn, label: serverChange(change) }))],
    ["Stalls", "red", stalls.map(({ turn, until, text }) => ({ from: turn, to: until, label: text }))],
    ["Probed", "red", lapses.map(({ turn, lasted, text }) => ({ from: turn, to: turn + lasted, label: text }))],
    ["Findings", "amber", leads.map(({ turn, text }) => ({ from: turn, label: text }))],
    ["Consulted", "grey", decisions],
    ["Sculpted", "violet", decisions.filter((_, place) => isIntervention(marks.decisions[place]))],
    ["Rolled back", "violet", rolledBack(marks)],
    ["Forked", "grey", at(marks.forks, "all before this is the parent's")],
  ];
  return lanes
    .filter(([, , spans]) => spans.length)
    .map(([name, tone, spans, possible]) => ({
      name,
      tone,
      spans,
      reading: (turn) => `${count(spans.filter((span) => span.from <= turn).length)} ${possible ? `of ${count(possible)}` : "so far"}`,
    }));
}

function plotLanes({ run, outline: { series, marks }, audit }) {
  const reached = series.notes_chars.map((_, at) => marks.milestones.filter(({ turn }) => turn <= at + 1).length);
  const cost = (known) => (amount) => `${known == null ? "≥ " : ""}${dollars(amount)} so far`;
  const progress = marks.milestones.length
    ? ["Progress", "green", reached, (value) => counted(value, "milestone"), run.milestones_of]
    : ["Progress", "green", audit.places, (value) => `${counted(value, "place")} seen`];
  const plots = [
    ...(run.has_trials ? [] : [progress]),
    ["Notes size", "blue", series.notes_chars, (value) => `${count(value)} chars`],
    [run.assisted ? "Player cost" : run.parent ? "Own cost" : "Cost", "amber", series.player_cost, cost(run.player_cost_usd)],
    ["Sculptor cost", "violet", series.sculptor_cost, cost(run.sculptor_cost_usd)],
  ].filter(([, , values]) => values.some(Boolean));
  if (series.cache_percent.some((value) => value != null)) {
    plots.push(["Cache hits", "teal", series.cache_percent, (value) => `${value}% this turn`, 100]);
  }
  return plots.map(([name, tone, values, format, top]) => ({
    name,
    tone,
    values,
    top,
    reading: (turn) => (values[turn - 1] == null ? "–" : format(values[turn - 1])),
  }));
}
