// The lists beside a run: its events, its findings, and how it was set up.
"use strict";

function entry(data, turn, tone, label, ...content) {
  const href = address("run", data.key, Math.max(1, turn));
  return el("a.entry", { href, tabindex: -1 }, el("span.turn", count(turn)), el("div", el(`span.label.${tone}`, label), content));
}

/** A list is one stop for Tab, and the arrows move within it. */
function moveInList(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const entries = [...event.currentTarget.querySelectorAll(".entry")];
  if (!step || !entries.length) return;
  event.preventDefault();
  const at = entries.indexOf(event.target);
  const next = at < 0 ? (entries.find((each) => each.ariaCurrent) ?? entries[0]) : entries[at + step];
  next?.focus();
}

function eventList(data) {
  const { milestones, decisions, forks, handoffs, cuts, failed_handoffs } = data.outline.marks;
  const events = [
    ...milestones.map(({ turn, name }) => [turn, "green", "milestone", name]),
    ...decisions.filter(isIntervention).map(({ turn, action }) => [turn, "violet", "sculptor", spaced(action)]),
    ...serverChanges(data.outline.marks).map((change) => [change.turn, "amber", "served by", serverChange(change)]),
    ...forks.map((turn) => [turn, "grey", "fork"]),
    ...handoffs.map((turn) => [turn, "grey", "handoff"]),
    ...failed_handoffs.map((turn) => [turn, "red", "failed handoff"]),
    ...cuts.map((turn) => [turn, "grey", "window cut"]),
  ].sort(([one], [other]) => one - other);
  return events.length ? events.map((event) => entry(data, ...event)) : el("p.faint", "There are no events yet.");
}

const auditProgress = ({ audit, turns }) => el("p.faint", `The audit has read ${count(audit.through)} of ${count(turns)} turns…`);

function findingList(data) {
  const probed = probeList(data);
  return [probed, probed.length > 0 && el("h3", "From the audit"), auditList(data)];
}

function auditList(data) {
  const { done, through, findings, places, problem } = data.audit;
  if (!done) return auditProgress(data);
  const entries = findings.map(({ turn, kind, text, evidence }) => {
    const quotes = evidence.map((each) => el("q", `${each.what}, turn ${count(each.turn)}: ${each.quote}`));
    return entry(data, turn, kind === "stall" ? "red" : "amber", kind, text, quotes);
  });
  const blind = places.filter((seen) => seen == null).length;
  return [
    blind > 0 && !data.run.has_trials && el("p.faint", `Most stalls cannot be seen in the ${counted(blind, "turn")} with no screenshot.`),
    problem && callout("red", `The audit stopped after turn ${count(through)}`, prose(problem)),
    el("p.faint", findings.length ? "Leads, not verdicts. The most important come first." : "The audit found nothing."),
    entries,
  ];
}

function setupFacts({ run, outline: { header, marks } }) {
  const { model, sculptor } = header.setup;
  const servers = (part) => joined(...new Set(marks.servings.filter((each) => each.part === part).map(({ name }) => name)));
  const facts = {
    Model: joined(model.name, model.provider, model.effort && `effort ${model.effort}`),
    "Served by": servers("player"),
    "Output cap": model.max_output_tokens && counted(model.max_output_tokens, "token"),
    Rule: joined(run.rule, run.fingerprint),
    Sculptor: sculptor && joined(sculptor.model.name, sculptor.policy_name, sculptor.fingerprint),
    "Sculptor served by": servers("sculptor"),
    Game: joined(run.game, header.rom.console.toUpperCase(), run.seed != null && `seed ${run.seed}`),
    "ROM SHA-256": header.rom.sha256,
    Core: header.core && `${header.core.name} ${header.core.version}`,
    "Forked from": run.parent && `${run.parent}@${run.parent_turn}`,
    Cost: runCost(run),
    Labels: labelsOf(run).map((label) => `${label}: ${LABELS[label]}`).join(" "),
    "Cache hits": run.cache_hit_rate != null && percent(run.cache_hit_rate),
    Started: dateTime(run.created),
    Versions: joined(...Object.entries(header.versions).map((pair) => pair.join(" "))),
  };
  return factList(facts);
}
