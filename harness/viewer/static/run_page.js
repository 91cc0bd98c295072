// One run: the screen, the turn, the notes and the timeline.
"use strict";

const AUDIT_REST_MILLISECONDS = 2000;
const RECENT_TURNS = 5;

function runDetails({ run, outline: { marks } }) {
  const fork = run.parent && `fork of ${run.parent}@${run.parent_turn}`;
  return [
    badges(run),
    marks.refusals.length > 0 && el("span.badge.amber", `${counted(marks.refusals.length, "notes write")} refused`),
    serverChanges(marks).length > 0 && el("span.badge.amber", "serving model changed"),
    el("span.faint", joined(run.model, `rule ${run.rule}`, run.game, `cost ${runCost(run)}`, fork)),
  ];
}

class RunPage {
  static async open(signal, key, turn) {
    const page = new RunPage(await RunData.open(key), signal);
    await page.#resize(page.#turnNamed(turn));
    page.#audit();
    poll(signal, async () => (await page.data.refresh()) && page.#update());
    return page;
  }

  #findings = { done: false, through: 0, findings: [], places: [] };
  #tab = "turn";
  #moment = "frame";
  #shown = null;
  #hit = null;
  #hitRevealed = true;

  constructor(data, signal) {
    Object.assign(this, { data, signal });
    const addressOf = (turn) => address("run", data.key, turn);
    this.playhead = new Playhead({ noun: "Turn", show: (turn) => this.#show(turn), addressOf, signal });
    this.timeline = new Timeline(this.playhead);
    this.screen = new GameScreen(data);
    this.notes = new NotesPanel(data);
    this.search = new Search(data, (hit) => {
      this.#hit = hit;
      this.#hitRevealed = false;
      this.#arrange();
      this.playhead.draw();
    });
    this.details = el("div.details");
    this.problem = el("div.problem");
    this.story = el("div.scroll.story", { tabindex: 0 });
    // Each list has a panel of its own, and so keeps its place while another is open.
    const list = (...content) => el("div.scroll.list", { tabindex: 0, hidden: true }, content);
    this.lists = { events: list(), findings: list(), search: list(this.search.node), setup: list() };
    // On a narrow page the screen is far above these.
    this.lists.events.onclick = this.lists.findings.onclick = ({ target }) =>
      target.closest(".entry") && this.screen.node.scrollIntoView({ block: "nearest" });
    this.recent = el("footer.recents", { "aria-label": "Earlier turns" });
    const tabs = { turn: "Turn", events: "Events", findings: "Findings", search: "Search", setup: "Setup" };
    this.tabs = choice("Panel", tabs, this.#tab, (tab) => this.#openTab(tab));
    this.moments = choice("Screenshot", { frame: "What it saw", next_frame: "What followed" }, this.#moment, (moment) => {
      this.#moment = moment;
      this.playhead.draw();
    });
    this.main = el(
      "main.run",
      el("section.panel.stage", { "aria-label": "Screen" }, el("header", this.moments), this.screen.node),
      el("section.panel", { "aria-label": "Turn" }, el("header", this.tabs), Object.values(this.lists), this.story, this.recent),
      this.notes.node,
      el("section.panel.dock", { "aria-label": "Timeline" }, el("div.transport", this.playhead.controls, this.#actions()), this.timeline.node),
    );
    this.nodes = [topBar(data.run.name, this.details), this.problem, this.main];
  }

  go(turn) {
    return this.playhead.move(this.#turnNamed(turn));
  }

  /** Without a turn, a run opens at its start, or at its end while it is being played. */
  #turnNamed(turn) {
    return this.playhead.named(turn, this.data.playing ? this.data.turns : 1);
  }

  get shortcuts() {
    const { playhead } = this;
    const marks = () => this.data.outline.marks;
    const flip = () => this.moments.choose(this.#moment === "frame" ? "next_frame" : "frame");
    return [
      ...playhead.shortcuts,
      playhead.shortcutAmong(["[", "]"], "Previous or next rewrite of the notes", () => marks().rewrites),
      playhead.shortcutAmong(["H", "h"], "Previous or next end of a window", () => [...marks().handoffs, ...marks().cuts].sort((one, other) => one - other)),
      playhead.shortcutAmong(["M", "m"], "Previous or next milestone", () => marks().milestones.map(({ turn }) => turn)),
      { keys: ["a"], help: "The screen before or after the buttons", action: flip },
      { keys: ["/"], help: "Search", action: () => this.tabs.choose("search") },
      { keys: ["1", "2", "3", "4", "5"], help: "The panels, from Turn to Setup", action: (at) => Object.values(this.tabs.buttons)[at].click() },
      { keys: ["s"], help: "What the model was sent", action: () => this.sentButton.click() },
      { keys: ["f"], help: "Copy the fork command", action: () => this.forkButton.click() },
    ];
  }

  #actions() {
    const { data, playhead } = this;
    const copyLink = () => {
      playhead.writeAddress();
      copy(location.href);
    };
    const fork = {
      title: data.run.imported ? "An imported run cannot be forked." : "The fork goes on after this turn (f)",
      disabled: data.run.imported,
      onclick: () => copy(`harness fork ${data.outline.fork_from}@${playhead.shown}`),
    };
    this.sentButton = el("button", { title: "The whole request (s)", onclick: () => showSent(data, playhead.shown) }, "What was sent");
    this.forkButton = el("button", fork, "Copy fork command");
    return el("div.actions", this.sentButton, this.forkButton, el("button", { onclick: copyLink }, "Copy link"));
  }

  #resize(turn) {
    const { data } = this;
    const { problem } = data.outline;
    const drawn = this.playhead.resize(data.turns, data.playing, turn);
    this.timeline.draw(runLanes(data, this.#findings));
    this.sentButton.disabled = !data.turns;
    patch(this.details, runDetails(data));
    patch(this.problem, problem && callout("red", spaced(data.run.status), prose(problem)));
    return drawn;
  }

  #update() {
    this.#resize();
    this.#drawList();
    this.#audit();
  }

  #audit = latestOnly(async () => {
    let latest;
    while (!latest?.done && !this.signal.aborted) {
      latest = await load("runs", this.data.key, "findings");
      if (latest.done || !this.#findings.done) this.#findings = latest;
      const progress = latest.done ? count(latest.findings.length) : percent(latest.through / this.data.turns);
      patch(this.tabs.buttons.findings, "Findings", el("span.count", progress));
      if (this.#tab === "findings") this.#drawList();
    }
    this.timeline.draw(runLanes(this.data, this.#findings));
    await pause(AUDIT_REST_MILLISECONDS);
  });

  async #show(number) {
    if (!this.data.turns) return fill(this.screen.picture, el("p.blank", "No turn has been played yet."));
    const numbers = Array.from({ length: Math.min(number, RECENT_TURNS + 1) }, (_, back) => number - back);
    const [turn, ...earlier] = await Promise.all(numbers.map((each) => this.data.turn(each)));
    this.screen.show(turn, await this.screen.prepare(turn, turn.played[this.#moment]));
    const hit = this.#hit?.turn === number ? this.#hit : null;
    this.#tell(turn, hit?.query);
    patch(this.recent, recentTurns(this.data, earlier));
    this.notes.show(turn, hit?.query);
    if (hit && !this.#hitRevealed) this.#reveal(hit);
    this.timeline.point(number);
    this.main.dataset.turn = number;
    this.data.warm("turns", number);
  }

  #tell(turn, query) {
    const story = el("div", describeTurn(this.data, turn));
    for (const text of story.querySelectorAll(".prose")) markMatches(text, query);
    if (this.#shown === turn.number) return patch(this.story, [...story.childNodes]);
    this.#shown = turn.number;
    fill(this.story, [...story.childNodes]).scrollTop = 0;
  }

  #reveal({ label }) {
    this.#hitRevealed = true;
    const within = { notes: ".notes", thought: ".story .passage" }[label] ?? ".story .callout";
    const mark = this.main.querySelector(`${within} mark`);
    mark?.closest("details")?.setAttribute("open", "");
    revealInPanel(this.search.results.querySelector("[aria-current]"));
    revealInPanel(mark);
    mark?.scrollIntoView({ block: "nearest" });
  }

  #openTab(tab) {
    this.#tab = tab;
    this.#arrange();
    this.#drawList();
    if (tab !== "search") return;
    this.search.field.focus({ preventScroll: true });
    this.search.field.select();
  }

  /** Once a hit has been opened, its turn is shown under the list of hits. */
  #arrange() {
    const tab = this.#tab;
    for (const [name, list] of Object.entries(this.lists)) list.hidden = name !== tab;
    this.story.hidden = tab !== "turn" && !(tab === "search" && this.#hit);
    this.recent.hidden = tab !== "turn";
  }

  #drawList() {
    const content = { events: eventList, findings: findingList, setup: setupFacts }[this.#tab];
    if (content) patch(this.lists[this.#tab], content(this.data, this.#findings));
  }
}
