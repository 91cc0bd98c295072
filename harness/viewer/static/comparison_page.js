// What `harness compare` says of a sweep or of several runs.
"use strict";

const VERDICTS = {
  differs: ["green", "The arms differ"],
  no_difference_shown: ["grey", "No difference is shown"],
  descriptive: ["amber", "Descriptive only"],
};

const decimals = (digits) => (value) => value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });

function interval({ value, low, high }, format, unknown = "–") {
  if (value == null) return unknown;
  const bound = (end) => (end == null ? "?" : format(end));
  return [format(value), low !== high && el("span.faint", ` (${bound(low)} to ${bound(high)})`)];
}

function titledTable(title, note, heads, rows) {
  const head = el("thead", el("tr", heads.map((text) => el("th", text))));
  const body = el("tbody", rows.map((cells) => el("tr", cells.map((cell) => el("td", cell)))));
  return rows.length > 0 && el("section", el("header", el("h2", title), el("span.faint", note)), el("div.card", el("table", head, body)));
}

function armsTable({ arms }) {
  const assisted = arms.some((arm) => arm.labels.includes("assisted"));
  const figures = [
    ["Turns", "turns", decimals(0)],
    ["Milestones reached", "reached", decimals(1)],
    ["Places seen", "places", decimals(1)],
    ["Turns stalled", "stalled_share", percent],
    ["Notes updates", "notes_updates", decimals(0)],
    ["Notes, characters", "notes_chars", decimals(0)],
    ["Notes kept by a rewrite", "notes_survival", percent],
    ["Notes over budget", "notes_over_budget", decimals(1)],
    ["Notes writes refused", "notes_refused_writes", decimals(1)],
    [assisted ? "Cost, player" : "Cost", "player_cost_usd", dollars, "unknown"],
    assisted && ["Cost, sculptor", "sculptor_cost_usd", dollars, "unknown"],
  ].filter(Boolean);
  const rows = figures.map(([name, field, ...format]) => [name, ...arms.map((arm) => interval(arm[field], ...format))]);
  const runs = arms.map((arm) => joined(String(arm.runs), arm.won && `${arm.won} won`, ...arm.labels));
  return titledTable("Arms", "mean for a run (95% interval)", ["", ...arms.map((arm) => arm.name)], [["Runs", ...runs], ...rows]);
}

function contrastsTable({ contrasts, measure }) {
  const chance = (p) => p?.toPrecision(2) ?? "–";
  const rows = contrasts.map((each) => [
    each.first,
    each.second,
    each.design === "paired" ? `${each.runs[0]} paired` : each.runs.join(" and "),
    interval(each.lead, decimals(2)),
    chance(each.p),
    chance(each.p_adjusted),
    el(`span.badge.${VERDICTS[each.verdict][0]}`, spaced(each.verdict)),
  ]);
  const heads = ["Arm", "Against", "Runs", "Lead (95% interval)", "p", "Holm's p", "Verdict"];
  return titledTable("Permutation test", `${measure} ahead, averaged over the turns that both played`, heads, rows);
}

function differencesTable({ differences, arms }) {
  const rows = differences.map(({ what, values }) => [what, ...arms.map((arm) => values[arm.name] ?? "–")]);
  return titledTable("What differs between the arms", "", ["", ...arms.map((arm) => arm.name)], rows);
}

function stalledTurns({ stalled_turns, stalls }) {
  if (stalled_turns != null || !stalls.length) return count(stalled_turns);
  return `≥ ${count(stalls.reduce((sum, { start, end }) => sum + end - start + 1, 0))}`;
}

function comparedRunsTable({ runs }) {
  const rows = runs.map((run) => {
    const assisted = run.labels.includes("assisted");
    const uncounted = run.copy_of ? ` a copy of ${run.copy_of}` : run.trial_of && ` a trial for ${run.trial_of}`;
    return [
      el("a", { href: address("run", run.key) }, run.name),
      run.arm,
      run.start.label,
      count(run.turns),
      run.reached ?? "–",
      run.places ?? "–",
      stalledTurns(run),
      count(run.notes.refused_writes),
      runCost({ ...run, assisted }),
      [badges({ status: run.status, assisted }), uncounted && el("span.faint", uncounted)],
    ];
  });
  return titledTable("Runs", "", ["Run", "Arm", "Start", "Turns", "Milestones", "Places", "Turns stalled", "Writes refused", "Cost", "Status"], rows);
}

function describeComparison(comparison) {
  const { verdict, conclusion, caveats, plots, left_out } = comparison;
  const tallLast = ([one], [other]) => (one === "milestones") - (other === "milestones");
  const plot = ([name, src]) => el("figure.card", el("img", { src, alt: `Plot of ${name}. The tables below give its figures.` }));
  return [
    callout(...VERDICTS[verdict], conclusion.map((text) => prose(text)), caveats.map((text) => prose(text, ".faint"))),
    left_out.map(({ name, problem }) => callout("red", `${name} is left out`, prose(problem))),
    el("div.plots", Object.entries(plots).sort(tallLast).map(plot)),
    [armsTable, contrastsTable, differencesTable, comparedRunsTable].map((table) => table(comparison)),
  ];
}

async function comparisonPage(signal, group) {
  const main = el("main.document.comparison");
  const runs = (await load("listing")).runs.filter((run) => run.group === group);
  const waiting = (text) => fill(main, el("p.blank", { role: "status" }, text));
  const compare = latestOnly(async () => {
    for (const [done, run] of LIVE ? runs.entries() : []) {
      if (signal.aborted) return;
      waiting(`Reading run ${done + 1} of ${runs.length}…`);
      // The comparison itself names a run that cannot be read.
      await load("runs", run.key, "measure").catch(() => {});
    }
    waiting("Comparing…");
    const failed = (error) => callout("red", "These runs cannot be compared", prose(error.message));
    fill(main, await load("comparisons", group).then(describeComparison, failed));
  });
  compare();
  const unfinished = LIVE && runs.some((run) => run.status === "playing");
  const details = [el("span.faint", counted(runs.length, "run")), unfinished && el("button", { onclick: () => location.reload() }, "Some are still playing: compare again")];
  return { nodes: [topBar(`Comparison of ${group}`, details), main] };
}
