// Numbers and names as the page writes them.
"use strict";

const wholeNumbers = new Intl.NumberFormat("en-US");
const count = (number) => (number == null ? "–" : wholeNumbers.format(number));
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (share == null ? "–" : `${Math.round(100 * share)}%`);
const spaced = (name) => name.replaceAll("_", " ");
const joined = (...parts) => parts.filter(Boolean).join(" · ");

function dollars(amount) {
  if (amount == null) return "unknown";
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

function runCost(run) {
  if (!run.assisted) return dollars(run.cost_usd);
  return `player ${dollars(run.player_cost_usd)} + sculptor ${dollars(run.sculptor_cost_usd)}`;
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

function badges(run) {
  const playing = run.status === "playing" && !LIVE;
  return [
    el(`span.badge.${STATUS_TONES.get(run.status) ?? "bad"}`, playing ? "unfinished" : spaced(run.status)),
    run.assisted && el("span.badge.assisted", { title: "A sculptor could rewrite the player's context." }, "assisted"),
  ];
}

const address = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;
const turnLink = (key, turn, text = count(turn)) => el("a", { href: address("run", key, turn) }, text);
