// The table of runs.
"use strict";

const LISTING_POLL_MILLISECONDS = 2000;

function meter(value, most, tone) {
  const bar = el(`span.meter.${tone}`);
  bar.style.setProperty("--share", Math.min(1, value / most));
  return el("span.metered", most ? [`${count(value)} / ${count(most)}`, bar] : count(value));
}

const COLUMNS = [
  { head: "Run", value: (run) => run.name },
  { head: "Model", value: (run) => run.model },
  { head: "Rule", value: (run) => run.rule },
  { head: "Game", value: (run) => run.game, minor: true },
  { head: "Seed", value: (run) => run.seed ?? -1, cell: (run) => run.seed ?? "–", figure: true, minor: true },
  { head: "Turns", value: (run) => run.turns, cell: (run) => meter(run.turns, run.turn_limit, "blue"), figure: true },
  {
    head: "Milestones",
    value: (run) => run.milestones ?? -1,
    cell: (run) => (run.milestones == null ? "–" : meter(run.milestones, run.milestones_of, "green")),
    figure: true,
  },
  { head: "Cost", value: (run) => run.cost_usd ?? -1, cell: runCost, figure: true },
  { head: "Status", value: (run) => run.status, cell: badges },
  { head: "Started", value: (run) => run.created, cell: (run) => dateTime(run.created), minor: true },
];

// These outlast the page, so that coming back to it finds it as it was left.
const listingState = { column: COLUMNS.at(-1), descending: true, filter: "", chosen: [] };

/** Each run with its depth: forks stand under their parents, and siblings in the chosen order. */
function familyOrder(runs) {
  const { column, descending } = listingState;
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = (one, other) => (typeof one === "number" ? one - other : collator.compare(one, other));
  const sorted = runs.toSorted((one, other) => compare(column.value(one), column.value(other)) * (descending ? -1 : 1));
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
  let listing = await load("listing");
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
    const onclick = () => change({ column, descending: sorted ? !listingState.descending : Boolean(column.figure) });
    const order = sorted && (listingState.descending ? "descending" : "ascending");
    return el(`th${columnClasses(column)}`, { "aria-sort": order }, el("button", { onclick, id: `sort/${group}/${column.head}` }, column.head));
  }

  function row([run, depth]) {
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
    const cells = COLUMNS.slice(1).map((column) => el(`td${columnClasses(column)}`, (column.cell ?? column.value)(run)));
    return el("tr", el("td", box), name, cells);
  }

  function table([group, runs]) {
    const link = el("a.button", { href: address("compare", group), id: `compare/${group}` }, "Compare");
    const title = el("header", el("h2", group === "runs" ? "Single runs" : group), el("span.faint", counted(runs.length, "run")), runs.length > 1 && link);
    const heads = el("thead", el("tr", el("td"), COLUMNS.map((column) => head(column, group))));
    return el("section", title, el("div.card", el("table", heads, el("tbody", familyOrder(runs).map(row)))));
  }

  function draw() {
    const words = listingState.filter.toLowerCase().split(/\s+/);
    const text = (run) => joined(run.name, run.group, run.model, run.rule, run.game, spaced(run.status), run.assisted && "assisted");
    const runs = listing.runs.filter((run) => words.every((word) => text(run).toLowerCase().includes(word)));
    const focused = document.activeElement.id;
    const nothing = listing.runs.length ? "No run matches." : ["There are no runs yet. Try ", el("code", "harness --model explorer --turns 200")];
    fill(
      tables,
      runs.length ? [...Map.groupBy(runs, (run) => run.group)].map(table) : el("p.blank", nothing),
      listing.damaged.map(({ name, problem }) => callout("red", `${name} cannot be read`, prose(problem))),
    );
    document.getElementById(focused)?.focus({ preventScroll: true });
    pairButton.disabled = listingState.chosen.length !== 2;
    pairButton.textContent = pairButton.disabled ? "Tick two runs to see them side by side" : "Side by side";
  }

  poll(
    signal,
    async () => {
      const latest = await load("listing");
      if (JSON.stringify(latest) === JSON.stringify(listing)) return;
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

function columnClasses({ figure, minor }) {
  return `${figure ? ".figure" : ""}${minor ? ".minor" : ""}`;
}
