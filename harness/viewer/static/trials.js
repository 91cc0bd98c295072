// Scored questions: their lanes, their card in a turn, and the list of wrong answers.
"use strict";

const RECENT_TRIALS = 20;
const TOLD_BY = "Screen that told it";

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

/** Each cause of a wrong answer, in a sentence. */
const CAUSES = {
  never_written: "The truth was never written down, in the notes or in a handoff.",
  dropped: "The truth was written down, and then went.",
  not_updated: "The news was never written down, and memory kept the old value.",
  misused: "The player still had the truth.",
  misread: "The truth was on this screen.",
  invented: "No screen had told this.",
  unsure: "Memory names the subject, in a form that could not be read for certain, or a store or the kept words may have held it.",
};
const STEPS = { wrote: "wrote it", wrote_other: "wrote another value", changed: "changed it", lost: "lost it" };

const stepName = ({ part, by, what }) => `${part === "notes" ? "Rewrite" : "Handoff"}${by === "player" ? "" : ` by the ${by}`} that ${STEPS[what]}`;

/** `miss` comes with the audit, a moment after the turn. */
function describeTrial(trial, data) {
  const { turn, kind, outcome, question, answer, truth } = trial;
  const right = outcome === "right";
  const miss = data.audit.misses.find((each) => each.trial.turn === turn);
  const facts = { Answer: answer, Truth: truth, Kind: kind, Told: toldWhen(trial) };
  const screens = tellingsOf(trial, data).map(([at, words]) => [at, TOLD_BY, words]);
  const steps = (miss?.steps ?? []).map((step) => [step.turn, stepName(step), step.quote]);
  return callout(
    right ? "green.trial" : "red.trial",
    right ? "✓ Right" : joined("✗ Wrong", outcome !== "wrong" && outcome),
    prose(question),
    factList(facts),
    miss && el("p.cause", CAUSES[miss.cause], miss.held && [" When it was asked, memory held:", el("q", miss.held)]),
    turnButtons(data, ...[...screens, ...steps].sort(([one], [other]) => one - other)),
  );
}

/** The earlier screens that spoke of a question's fact, each as [turn, words]. */
function tellingsOf({ turn, told_at, lag }, data) {
  return (data.audit.tellings[turn] ?? (lag > 0 ? [[told_at]] : [])).filter(([at]) => at < turn);
}

function toldWhen({ lag, handoffs }) {
  if (lag == null) return "never";
  return lag ? `${counted(lag, "turn")}, ${counted(handoffs, "handoff")} ago` : "on this screen";
}

/** The wrong answers that go back to a turn, each with the way there again. */
function describeSequels(data, turn) {
  const line = (trial, text) => el("p.sequel", { "data-asked": trial.turn }, el("q", text), "Answered wrongly at turn ", turnLink(data.key, trial.turn));
  const card = (tone, title, linesOf) => {
    const lines = data.audit.misses.flatMap((miss) => linesOf(miss).map((text) => line(miss.trial, text)));
    return lines.length > 0 && callout(tone, title, lines);
  };
  const steps = (...kinds) => (miss) => miss.steps.filter((step) => step.turn === turn && kinds.includes(step.what)).map((step) => step.quote);
  const told = ({ trial }) => tellingsOf(trial, data).filter(([at]) => at === turn).map(([, words]) => words);
  return [
    card("amber", "Lost or changed here", steps("lost", "changed")),
    card("amber", "Written here, and later misleading", steps("wrote_other")),
    card("blue", "Written here", steps("wrote")),
    card("blue", "Told on this screen", told),
  ];
}

function missList(data) {
  const { done, misses } = data.audit;
  if (!done) return auditProgress(data);
  const line = (tone) => (miss) => entry(data, miss.trial.turn, tone, spaced(miss.cause), el("span.question", miss.trial.question));
  const { own = [], inherited } = Object.groupBy(misses, ({ trial }) => (trial.turn > (data.run.parent_turn ?? 0) ? "own" : "inherited"));
  return [
    own.length ? own.map(line("red")) : el("p.faint", "No answer has been wrong."),
    inherited && [el("h3", `Inherited from ${data.run.parent}, and not counted`), inherited.map(line("grey"))],
  ];
}
