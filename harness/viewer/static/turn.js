// What was said and what happened in one turn.
"use strict";

const UNUSABLE = { malformed: "malformed, or holds model markup", stray_call: "markup in place of a handoff" };
const prose = (text, tone = "") => el(`p.prose${tone}`, { dir: "auto" }, text);
const passage = (title, ...content) => el("section.passage", el("h3", title), content);
const callout = (tone, title, ...content) => el(`section.callout.${tone}`, el("h3", title), content);

function factList(facts) {
  const known = Object.entries(facts).filter(([, value]) => value);
  return el("dl.facts", known.map(([name, value]) => [el("dt", name), el("dd", value)]));
}

/** Buttons that go to other turns. Each target is [turn, text], and may add words to quote. */
function turnButtons(data, ...targets) {
  const link = ([turn, text, words]) => el("a.button", { href: address("run", data.key, Math.max(1, turn)), "data-to": Math.max(1, turn) }, text, el("span.faint", count(turn)), words && el("span.words", words));
  return targets.some(Boolean) && el("div.turn-buttons", targets.filter(Boolean).map(link));
}

function describeTurn(data, turn) {
  const undone = rolledBack(data.outline.marks).find(({ from, to }) => from <= turn.number && turn.number <= to);
  const describe = (event) => EVENT_VIEWS[event.type]?.(event, data);
  // These come first, since a long reply would push them out of sight.
  const isFirst = ({ type }) => ["sculpted", "milestone", "trial"].includes(type);
  const { refusals } = data.outline.marks;
  const here = (mark) => mark.turn === turn.number;
  const spoke = turn.events.some(({ type, role, reply }) => type === "call" && role === "player" && (reply.text || reply.thinking));
  return [
    undone && callout("violet", "Rolled back", el("p", ["The player forgot this at turn ", turnLink(data.key, undone.to), "."])),
    serverChanges(data.outline.marks).filter(here).map((change) => callout("amber", "Another model", prose(serverChange(change)))),
    describeLapses(data, turn.number),
    turn.events.filter(isFirst).map(describe),
    describeSequels(data, turn.number),
    !spoke && el("p.faint", "The model wrote nothing in this turn."),
    turn.events.filter((event) => !isFirst(event)).map(describe),
    refusals.filter(here).map(({ answer }) => callout("red", "A write of the notes was refused", prose(answer))),
  ];
}

/** One line for each of the turns that led here, since a loop shows only over several. */
function recentTurns(data, turns) {
  return turns.map(({ number, played, events }) => {
    const { text, thinking } = events.findLast(({ type, role }) => type === "call" && role === "player")?.reply ?? {};
    return el(
      "a.recent",
      { href: address("run", data.key, number), tabindex: -1 },
      el("span.turn", count(number)),
      el("span.pressed", played.buttons.map(buttonSign).join(" ") || "waits"),
      el("span", (text || thinking || "").slice(0, 200)),
    );
  });
}

function callFigures({ reply, seconds, role }) {
  const { fresh_input = 0, cache_write = 0, cache_read = 0, output = 0 } = reply.usage ?? {};
  const input = fresh_input + cache_write + cache_read;
  return joined(
    input && `${count(input)} in (${percent(cache_read / input)} cached)`,
    output && `${count(output)} out`,
    reply.cost_usd && callDollars(reply.cost_usd) + (reply.estimated ? " by estimate" : ""),
    seconds >= 0.05 && `${seconds.toFixed(1)} s`,
  ).replace(/^(?=.)/, role === "player" ? "" : `${role}: `);
}

function describeCall(call) {
  const { role, reply } = call;
  const own = role === "player";
  const figures = callFigures(call);
  const calls = (reply.calls ?? []).map((each) => el("pre", `${each.name} ${each.arguments}`));
  return [
    reply.stop && callout("red", `Unusable reply: ${UNUSABLE[reply.stop] ?? spaced(reply.stop)}`),
    reply.thinking && passage(own ? "Thinking" : `Thinking (${role})`, prose(reply.thinking, ".thinking")),
    reply.text && (role !== "handoff" || reply.stop) && passage(own ? "Reply" : `Reply (${role})`, prose(reply.text)),
    calls.length > 0 && el("details", el("summary", joined(counted(calls.length, "tool call"), figures)), calls),
    !calls.length && figures && el("p.figures", figures),
  ];
}

function describeDecision(decision, data) {
  const { action, to_turn, turn } = decision;
  const changed = action === "rewrite_context" || action === "rollback";
  return callout(
    "violet",
    `Sculptor: ${spaced(action)}`,
    action === "rollback" &&
      el("p", ["To turn ", turnLink(data.key, Math.max(1, to_turn), count(to_turn)), decision.rewind_game ? ", game and all." : ". The game stayed."]),
    decision.problem && prose(`Counted as a pass: ${decision.problem}`),
    decision.reason && prose(decision.reason),
    decision.context && el("details", el("summary", "The new context"), prose(decision.context)),
    el("p.figures", joined(`Trigger: ${decision.trigger}`, `cost ${callDollars(decision.cost_usd)}`)),
    changed && el("button", { onclick: () => showIntervention(data, turn) }, "Before and after"),
  );
}

function describeEnd({ turn, outcome, detail }, { run }) {
  const stands = turn === run.turns && outcome === run.status;
  if (!stands) return el("p.faint", `The run went on from here, after a break (${spaced(outcome)}).`);
  return callout("grey", `Stopped: ${spaced(outcome)}`, detail && prose(detail));
}

function describeCut({ kept, masked, failed_handoff, handoff }) {
  if (masked) return callout("grey", "Screenshots erased", el("p", "There was no handoff. The player keeps its words."));
  if (failed_handoff) {
    const memory = handoff ? [el("p", "The window ended all the same, and the last handoff stands:"), prose(handoff)] : el("p", "The window ended all the same, with no handoff.");
    return callout("red", "The handoff failed", memory);
  }
  return callout("grey", "Window cut", el("p", kept ? `There was no handoff. The player keeps its last ${counted(kept, "turn")}.` : "There was no handoff, and no turn was kept."));
}

/** What `observe` and `compact` returned is in the notes and the handoff. */
function describeHook({ hook, text, size = 0 }) {
  if (hook === "save") return el("p.figures", `The notebook saved ${counted(size, "byte")}.`);
  return hook === "show" && text != null && passage("Shown by the notebook", text ? prose(text) : el("p.faint", "Nothing."));
}

const EVENT_VIEWS = {
  call: describeCall,
  sculpted: describeDecision,
  trial: describeTrial,
  milestone: ({ name, number, of }) => number > 0 && callout("green", `Milestone ${number} of ${of}`, prose(name)),
  handoff: ({ text }) =>
    text == null ? callout("red", "No handoff was given") : callout("grey", "Handoff", prose(text)),
  cut: describeCut,
  hooked: describeHook,
  lost: (lost) => callout("amber", "An attempt gave no reply", prose(lost.reason), el("p.figures", callFigures(lost))),
  retry: ({ reason, wait }) => callout("amber", `Retried after ${wait.toFixed(1)} s`, prose(reason)),
  remark: ({ tag, text }) => callout("grey", tag, prose(text)),
  forked: ({ fresh_window }) =>
    callout("grey", "Forked here", fresh_window && el("p", "The conversation starts again from the handoff and the notes.")),
  ended: describeEnd,
};
