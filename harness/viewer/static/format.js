// Numbers and names as the page writes them.
"use strict";

const wholeNumbers = new Intl.NumberFormat("en-US");
const count = (number) => (number == null ? "–" : wholeNumbers.format(number));
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const spaced = (name) => name.replaceAll("_", " ");
const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** A whole number as the page prints it or a reader types it, or else null. */
function parseCount(text = "") {
  const digits = text.replace(/[,\s_]/g, "");
  return /^\d+$/.test(digits) ? Number(digits) : null;
}

/** Rounded as the command line rounds: from the exact value, with a tie going to the even digit. */
function rounded(number, digits) {
  const style = { minimumFractionDigits: digits, maximumFractionDigits: digits, roundingMode: "halfEven", signDisplay: "negative" };
  return new Intl.NumberFormat("en-US", style).format(number.toFixed(40));
}

const percent = (share) => (share == null ? "–" : `${rounded(100 * share, 0)}%`);
const dollars = (amount, digits = 2) => (amount == null ? "unknown" : `$${rounded(amount, digits)}`);
const callDollars = (amount) => dollars(amount, amount > 0 && amount < 0.1 ? 4 : 2);

function runCost(run) {
  const parts = `player ${dollars(run.player_cost_usd)} + sculptor ${dollars(run.sculptor_cost_usd)}`;
  const own = run.assisted ? parts : dollars(run.cost_usd);
  return run.parent && run.inherited_cost_usd !== 0 ? `${own} own, ${dollars(run.inherited_cost_usd)} inherited` : own;
}

const shareRight = (run) => (run.trials_due ? run.trials_right / run.trials_due : null);
const retentionOf = (run) => (run.retention == null ? "–" : rounded(run.retention, 2));

function scoreBadges(run) {
  return [
    run.retention != null && el("span.badge.blue", { title: "0 is no memory, and 1 is perfect." }, `retention ${retentionOf(run)}`),
    run.trials_due > 0 && el("span.badge.blue", `${percent(shareRight(run))} right (${count(run.trials_right)} of ${count(run.trials_due)})`),
  ];
}

const serverChanges = ({ servings }) => servings.filter(({ before }) => before);
const serverChange = ({ part, name, before }) => `The ${part} is now served by ${name}, and no longer by ${before}.`;

function dateTime(seconds) {
  return new Date(seconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

const STATUS_TONES = new Map([
  ["playing", "live"],
  ["won", "good"],
  ...["turn_limit", "cost_limit", "terminated", "imported", "interrupted"].map((status) => [status, "plain"]),
]);

const LABELS = {
  assisted: "A sculptor could rewrite the player's context.",
  external: "The player's memory was outside the harness's control.",
};
const labelsOf = (run) => Object.keys(LABELS).filter((label) => run[label]);

function badges(run) {
  const playing = run.status === "playing" && !LIVE;
  return [
    el(`span.badge.${STATUS_TONES.get(run.status) ?? "bad"}`, playing ? "unfinished" : spaced(run.status)),
    labelsOf(run).map((label) => el("span.badge.violet", { title: LABELS[label] }, label)),
    run.failed_handoffs > 0 && el("span.badge.amber", counted(run.failed_handoffs, "failed handoff")),
    run.unknown_tool_calls > 0 && el("span.badge.amber", `${counted(run.unknown_tool_calls, "call")} of unknown tools`),
  ];
}

const address = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;
const turnLink = (key, turn, text = count(turn)) => el("a", { href: address("run", key, turn) }, text);
