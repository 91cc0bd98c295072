// The table of runs.
"use strict";

const LISTING_POLL_MILLISECONDS = 2000;

function meter(value, most, tone, text = `${count(value)} / ${count(most)}`) {
  const bar = el(`span.meter.${tone}`);
  bar.style.setProperty("--share", Math.min(1, value / most));
  return el("span.metered", most ? [text, bar] : count(value));
}

// A table leaves out a column that `suits` none of its runs.
const COLUMNS = [
  { head: "Run", value: (run) => run.name },
  { head: "Model", value: (run) => run.model, wraps: true },
  { head: "Rule", value: (run) => run.rule, wraps: true },
  { head: "Game", value: (run) => run.game, minor: true, wraps: true },
  { head: "Seed", value: (run) => run.seed, cell: (run) => run.seed ?? "–", figure: true, minor: true },
  { head: "Turns", value: (run) => run.turns, cell: (run) => meter(run.turns, run.status !== "won" && run.turn_limit, "blue"), figure: true },
  {
    head: "Milestones",
    value: (run) => (run.has_trials ? null : run.milestones),
    cell: (run) => (run.milestones == null || run.has_trials ? "–" : meter(run.milestones, run.milestones_of, "green")),
    figure: true,
    suits: (run) => !run.has_trials,
  },
  { head: "Retention", value: (run) => run.retention, cell: retentionOf, figure: true, suits: (run) => run.has_trials },
  {
    head: "Right",
    value: shareRight,
    cell: (run) => (run.trials_due ? meter(run.trials_right, run.trials_due, "green", percent(shareRight(run))) : "–"),
    figure: true,
    suits: (run) => run.has_trials,
  },
  { head: "Cost", value: (run) => run.cost_usd, cell: runCost, figure: true },
  { head: "Status", value: (run) => run.status, cell: badges, wraps: true },
  { head: "Started", value: (run) => run.created, cell: (run) => dateTime(run.created), minor: true },
];

// These outlast the page, so that coming back to it finds it as it was left.
const listingState = { column: null, descending: true, filter: "", chosen: [] };

function matching(runs, filter) {
  const words = folded(filter).toLowerCase().split(/\s+/);
  const text = (run) => joined(run.name, run.group, run.model, run.rule, run.game, spaced(run.status), ...labelsOf(run));
  return runs.filter((run) => words.every((word) => folded(text(run)).toLowerCase().includes(word)));
}

/** Each run with its depth. What is unknown comes last, whichever way a column is sorted. */
function ordered(runs) {
  const { column, descending } = listingState;
  if (!column) return familyOrder(runs);
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = (one, other) => {
    if (one == null || other == null) return (one == null) - (other == null);
    return (typeof one === "number" ? one - other : collator.compare(one, other)) * (descending ? -1 : 1);
  };
  return runs.toSorted((one, other) => compare(column.value(one), column.value(other))).map((run) => [run, 0]);
}

/** Until a column is chosen, the newest come first and forks stand under their parents. */
function familyOrder(runs) {
  const sorted = runs.toSorted((one, other) => other.created - one.created);
  const ids = new Set(runs.map((run) => run.id));
  const depths = new Map();
  const place = (run, depth) => {
    if (depths.has(run)) return;
    depths.set(run, depth);
    for (const fork of sorted) if (fork.parent_id === run.id) place(fork, depth + 1);
  };
  for (const run of [...sorted.filter((each) => !ids.has(each.parent_id)), ...sorted]) place(run, 0);
  return [...depths];
}

async function listingPage(signal) {
  const fetchListing = () => load(LIVE ? "checked-listing" : "listing");
  let listing = await fetchListing();
  const tables = el("main.document.listing");
  const pairButton = el("button.primary", { onclick: () => (location.hash = address("pair", ...listingState.chosen, "turn", 1)) });
  const filter = el("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter",
    value: listingState.filter,
    oninput: () => change({ filter: filter.value }),
  });

  function change(changes) {
    Object.assign(listingState, changes);
    draw();
  }

  function head(column, group) {
    const sorted = column === listingState.column;
    // Clicks sort one way, then the other, and then not at all.
    const first = Boolean(column.figure);
    const reversed = sorted && listingState.descending !== first;
    const onclick = () => change({ column: reversed ? null : column, descending: sorted ? !first : first });
    const order = sorted && (listingState.descending ? "descending" : "ascending");
    return el(`th${columnClasses(column)}`, { "aria-sort": order }, el("button", { onclick, id: `sort/${group}/${column.head}` }, column.head));
  }

  function row([run, depth], columns) {
    const others = listingState.chosen.filter((key) => key !== run.key);
    const checked = listingState.chosen.includes(run.key);
    const onchange = () => change({ chosen: checked ? others : [...others.slice(-1), run.key] });
    const name = el(
      "td.run-name",
      depth > 0 && el("span.faint", "↳ "),
      el("a", { href: address("run", run.key), id: `open/${run.key}` }, run.name),
      run.parent && el("span.faint", depth ? ` from turn ${count(run.parent_turn)}` : ` from ${run.parent}@${run.parent_turn}`),
    );
    name.style.setProperty("--depth", depth);
    const box = el("input", { type: "checkbox", checked, onchange, id: `choose/${run.key}`, "aria-label": `Choose ${run.name}` });
    const cells = columns.slice(1).map((column) => el(`td${columnClasses(column)}`, (column.cell ?? column.value)(run)));
    return el("tr", { id: `row/${run.key}` }, el("td", box), name, cells);
  }

  function table([group, runs]) {
    const all = listing.runs.filter((run) => run.group === group).length;
    const isPart = runs.length < all;
    // An export holds only the comparison of the whole group.
    const href = address("compare", group, ...(isPart && LIVE ? [listingState.filter] : []));
    const link = el("a.button", { href, id: `compare/${group}` }, isPart && !LIVE ? `Compare all ${count(all)}` : "Compare");
    const size = `${isPart ? `${count(runs.length)} of ` : ""}${counted(all, "run")}`;
    const title = el("header", el("h2", group === "runs" ? "Single runs" : group), el("span.faint", size), (LIVE ? runs.length : all) > 1 && link);
    const columns = COLUMNS.filter(({ suits }) => !suits || runs.some(suits));
    const heads = el("thead", el("tr", el("td"), columns.map((column) => head(column, group))));
    return el("section", { id: `group/${group}` }, title, el("div.card", el("table", heads, el("tbody", ordered(runs).map((each) => row(each, columns))))));
  }

  function draw() {
    const runs = matching(listing.runs, listingState.filter);
    const nothing = listing.runs.length ? "No run matches." : ["There are no runs yet. Try ", el("code", listing.first_command)];
    patch(
      tables,
      runs.length ? [...Map.groupBy(runs, (run) => run.group)].map(table) : el("p.blank", nothing),
      runs.filter((run) => run.damage).map(({ name, damage }) => callout("red", `${name} is damaged`, prose(damage))),
      listing.damaged.map(({ name, problem }) => callout("red", `${name} cannot be read`, prose(problem))),
    );
    pairButton.disabled = listingState.chosen.length !== 2;
    patch(pairButton, pairButton.disabled ? "Tick two runs to see them side by side" : "Side by side");
  }

  poll(
    signal,
    async () => {
      const latest = await fetchListing();
      // No row may move away from under a click.
      if (tables.matches(":active") || JSON.stringify(latest) === JSON.stringify(listing)) return;
      listing = latest;
      draw();
    },
    LISTING_POLL_MILLISECONDS,
  );
  draw();
  return {
    nodes: [topBar(null, filter, pairButton), tables],
    shortcuts: [{ keys: ["/"], help: "Filter the runs", action: () => filter.focus() }],
  };
}

function columnClasses({ figure, minor, wraps }) {
  return `${figure ? ".figure" : ""}${minor ? ".minor" : ""}${wraps ? ".wraps" : ""}`;
}
