// Scored questions: their lanes, their card in a turn, and the list of wrong answers.
"use strict";

const RECENT_TRIALS = 20;

const wrongTurns = ({ trials }) => trials.filter(([, right]) => !right).map(([turn]) => turn);

/** Right answers stand above the lane's middle, and wrong ones hang below it. */
function trialLanes({ turns, outline: { marks } }) {
  if (!marks.trials.length) return [];
  const spans = marks.trials.map(([from, right]) => ({ from, label: right ? "✓ right" : "✗ wrong", side: right ? "above" : "below" }));
  const reading = (turn) => {
    // As in the header, a fork is scored on its own answers.
    const start = marks.forks.findLast((fork) => fork < turn) ?? 0;
    const asked = marks.trials.filter(([at]) => start < at && at <= turn);
    return `${count(asked.filter(([, right]) => right).length)} of ${count(asked.length)} right`;
  };
  const values = Array(turns).fill(null);
  marks.trials.forEach(([turn], place) => {
    const recent = marks.trials.slice(Math.max(0, place + 1 - RECENT_TRIALS), place + 1);
    values[turn - 1] = recent.filter(([, right]) => right).length / recent.length;
  });
  return [
    { name: "Trials ✓/✗", tone: "green", spans, reading },
    { name: `Last ${RECENT_TRIALS}`, tone: "green", values, top: 1, reading: (turn) => (values[turn - 1] == null ? "–" : `${percent(values[turn - 1])} right`) },
  ];
}

function changeName({ part, by }) {
  return `${part === "notes" ? "rewrite" : "new handoff"}${by === "player" ? "" : ` by the ${by}`}`;
}

/** Each cause of a wrong answer: in a few words for the list, and in a sentence for the card. */
const CAUSES = {
  dropped: ({ change }) => [`lost at ${count(change.turn)}`, `A ${changeName(change)} left out:`],
  misled: ({ change, trial }) =>
    change.turn < trial.told_at
      ? ["never updated", "The news was never written down, and memory still held:"]
      : [`miswritten at ${count(change.turn)}`, "Memory held the wrong answer:"],
  held: () => ["still in memory", "Memory still held the truth:"],
  in_sight: () => ["still in sight", "The screen that told it was still in the conversation."],
  unwritten: () => ["never written down", "It was never written down, in the notes or in a handoff."],
  untold: () => ["never told", "No screen had told this."],
};

/** `miss` comes with the audit, a moment after the turn. */
function describeTrial(trial, data) {
  const { turn, kind, outcome, question, answer, truth, told_at, lag } = trial;
  const right = outcome === "right";
  const miss = data.audit.misses.find((each) => each.trial.turn === turn);
  const change = miss?.change;
  const facts = { Answer: answer, Truth: truth, Kind: kind, Told: toldWhen(trial) };
  return callout(
    right ? "green.trial" : "red.trial",
    right ? "✓ Right" : joined("✗ Wrong", outcome !== "wrong" && outcome),
    prose(question),
    factList(facts),
    miss && el("p.cause", CAUSES[miss.cause](miss)[1], miss.quote && el("q", miss.quote)),
    turnButtons(
      data,
      lag > 0 && [told_at, "Screen that told it"],
      change && [change.turn, `${change.part === "notes" ? "Rewrite" : "Handoff"} that ${miss.cause === "dropped" ? "lost" : "wrote"} it`],
    ),
  );
}

function toldWhen({ lag, handoffs }) {
  if (lag == null) return "never";
  return lag ? `${counted(lag, "turn")}, ${counted(handoffs, "handoff")} ago` : "on this screen";
}

/** The wrong answers that go back to a turn, each with the way there again. */
function describeSequels(data, turn) {
  const { misses } = data.audit;
  const line = ({ trial }, text) => el("p.sequel", { "data-asked": trial.turn }, el("q", text), "Answered wrongly at turn ", turnLink(data.key, trial.turn));
  const card = (tone, title, found, text) => found.length > 0 && callout(tone, title, found.map((miss) => line(miss, text(miss))));
  const changed = (cause) => misses.filter((miss) => miss.cause === cause && miss.change.turn === turn);
  const told = misses.filter(({ trial }) => trial.told_at === turn && trial.lag > 0);
  return [
    card("amber", "Lost here", changed("dropped"), (miss) => miss.quote),
    card("amber", "Written here, and later misleading", changed("misled"), (miss) => miss.quote),
    card("blue", "Told on this screen", told, ({ trial }) => `${trial.question} ${trial.truth}`),
  ];
}

function missList(data) {
  const { done, misses } = data.audit;
  if (!done) return auditProgress(data);
  if (!misses.length) return el("p.faint", "No answer has been wrong.");
  return misses.map((miss) => entry(data, miss.trial.turn, "red", CAUSES[miss.cause](miss)[0], el("span.question", miss.trial.question)));
}
