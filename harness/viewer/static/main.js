// From the address to a page.
"use strict";

// `named` is how many parts of the address name the page. The next is a position within it.
const ROUTES = new Map([
  ["runs", { named: 0, open: listingPage }],
  ["run", { named: 1, open: RunPage.open }],
  ["pair", { named: 3, open: PairPage.open }],
  ["compare", { named: 2, open: comparisonPage }],
]);

let current = { name: null, leaving: new AbortController(), page: null };
let routedHash = null;
// How far each page was scrolled when the reader left it.
const scrolls = new Map();
history.scrollRestoration = "manual";

function parseAddress() {
  const [kind, ...parts] = location.hash.slice(2).split("/").map(decodeURIComponent);
  const route = ROUTES.get(kind);
  if (!route) throw new Error("There is no such page.");
  return { route, parts, name: JSON.stringify([kind, ...parts.slice(0, route.named)]) };
}

/** For a page that has moved within itself. It yields to a link that was followed but not yet routed. */
function replaceAddress(hash, state) {
  if (location.hash !== routedHash) return;
  history.replaceState(state, "", hash);
  routedHash = location.hash;
  current.name = parseAddress().name;
}

async function firstAddress() {
  const { runs, single } = await load("listing");
  return single && runs.length ? address("run", runs[0].key) : address("runs");
}

async function openPage() {
  if (location.hash.length < 3) history.replaceState(null, "", await firstAddress());
  routedHash = location.hash;
  const { route, parts, name } = parseAddress();
  document.querySelector("dialog")?.close();
  if (name === current.name && current.page?.go) return current.page.go(parts[route.named]);
  if (!current.page?.go) scrolls.set(current.name, scrollY);
  current.leaving.abort();
  const opening = (current = { name, leaving: new AbortController(), page: null });
  opening.page = await route.open(opening.leaving.signal, ...parts);
  if (opening === current) showPage(opening.page);
  await opening.page.ready;
  if (opening === current && scrolls.has(name)) scrollTo(0, scrolls.get(name));
}

function showPage(page) {
  shortcuts = page.shortcuts ?? [];
  fill(document.getElementById("page"), page.nodes);
  scrollTo(0, 0);
}

function followAddress() {
  const hash = location.hash;
  openPage().catch((error) => {
    if (hash && hash !== location.hash) return;
    current.leaving.abort();
    current.page = null;
    showPage({ nodes: [topBar("Cannot be shown"), el("main.document", callout("red", "This page cannot be shown", prose(error.message)))] });
  });
}

showTheme(storedTheme());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => showTheme(storedTheme()));
addEventListener("keydown", pressKey);
addEventListener("pointerdown", () => (focusedByPointer = true));
addEventListener("hashchange", followAddress);
// The address trails the playhead, so a link back to the turn just left may not change it.
addEventListener("click", ({ target }) => void (target.closest("a")?.hash === location.hash && followAddress()));
followAddress();
