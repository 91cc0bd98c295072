// What `harness compare` says of a sweep or of several runs.
"use strict";

const VERDICTS = {
  differs: ["green", "The arms differ"],
  no_difference_shown: ["grey", "No difference is shown"],
  descriptive: ["amber", "Descriptive only"],
};

/** Every word and figure comes from the server, which makes them for the command line too. */
function reportTable({ title, heads, rows, figures, footnote, runs }) {
  const align = (column) => (figures.includes(heads[column]) ? ".figure" : "");
  const cell = (text, column, key) => el(`td${align(column)}`, key && !column ? el("a", { href: address("run", key) }, text) : text);
  const head = el("thead", el("tr", heads.map((text, column) => el(`th${align(column)}`, text))));
  const body = el("tbody", rows.map((cells, row) => el("tr", cells.map((text, column) => cell(text, column, runs[row])))));
  return el("section", el("header", el("h2", title)), el("div.card", el("table", head, body)), footnote && el("p.footnote", footnote));
}

function describeComparison(comparison) {
  const { verdict, conclusion, caveats, plots, tables, left_out } = comparison;
  const tallLast = ([one], [other]) => (one === "milestones") - (other === "milestones");
  const listsRuns = (table) => table.runs.length > 0;
  const results = tables.filter((table) => !listsRuns(table));
  // As pictures, in which no script can run.
  const plot = ([name, svg]) => el("figure.card", el("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: `Plot of ${spaced(name)}. The tables below give its figures.` }));
  return [
    callout(...VERDICTS[verdict], conclusion.map((text) => prose(text)), caveats.map((text) => prose(text, ".faint"))),
    left_out.map(({ name, problem }) => callout("red", `${name} is left out`, prose(problem))),
    el("div.plots", Object.entries(plots).sort(tallLast).map(plot)),
    el("div.results", results.map(reportTable)),
    tables.filter(listsRuns).map(reportTable),
  ];
}

async function comparisonPage(signal, group, filter = "") {
  const main = el("main.document.comparison");
  const status = el("span.faint", { role: "status" });
  const again = el("button", { hidden: true, onclick: () => compare() }, "The runs have changed: compare again");
  const listRuns = async () => matching((await load("listing")).runs, LIVE ? filter : "").filter((run) => run.group === group);
  let compared = null;
  const compare = latestOnly(async () => {
    compared = null;
    const runs = await listRuns();
    for (const [done, run] of LIVE ? runs.entries() : []) {
      if (signal.aborted) return;
      fill(status, `Reading run ${done + 1} of ${runs.length}…`);
      // The comparison itself names a run that cannot be read.
      await load("runs", run.key, "measure").catch(() => {});
    }
    fill(status, "Comparing…");
    const failed = (error) => fill(status) && callout("red", "These runs cannot be compared", prose(error.message));
    const only = LIVE && filter ? [runs.map((run) => run.key).join() || "-"] : [];
    const describe = (comparison) => {
      const { compared, left_out } = comparison;
      fill(status, joined(counted(compared, "run"), only.length > 0 && `matching “${filter}”`, left_out.length > 0 && `${count(left_out.length)} left out`));
      return describeComparison(comparison);
    };
    patch(main, await load("comparisons", group, ...only).then(describe, failed));
    compared = JSON.stringify(runs);
    again.hidden = true;
  });
  const ready = compare().then(() => Promise.allSettled([...main.querySelectorAll("img")].map((plot) => plot.decode())));
  const offerAgain = async () => {
    const latest = JSON.stringify(await listRuns());
    if (compared) again.hidden = latest === compared;
  };
  poll(signal, offerAgain, LISTING_POLL_MILLISECONDS);
  return { ready, nodes: [topBar(`Comparison of ${group}`, status, again), main] };
}
