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
    page.playhead.position = page.#turnNamed(turn);
    await page.#resize();
    page.#audit();
    poll(signal, async () => (await page.data.refresh()) && page.#update());
    return page;
  }

  #findings = { done: false, through: 0, findings: [], places: [] };
  #tab = "turn";
  #moment = "frame";
  #shown = null;

  constructor(data, signal) {
    Object.assign(this, { data, signal });
    const addressOf = (turn) => address("run", data.key, turn);
    this.playhead = new Playhead({ noun: "Turn", show: (turn) => this.#show(turn), addressOf, signal });
    this.timeline = new Timeline(this.playhead);
    this.screen = new GameScreen(data);
    this.notes = new NotesPanel(data);
    this.search = new Search(data);
    this.details = el("div.details");
    this.problem = el("div.problem");
    this.story = el("div.scroll.story", { tabindex: 0 });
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
      el("section.panel", { "aria-label": "Turn" }, el("header", this.tabs), this.story, this.recent),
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
    return Number(turn) || (this.data.playing ? this.data.turns : 1);
  }

  get shortcuts() {
    const { playhead } = this;
    const marks = () => this.data.outline.marks;
    const flip = () => this.moments.choose(this.#moment === "frame" ? "next_frame" : "frame");
    return [
      ...playhead.shortcuts,
      playhead.shortcutAmong(["[", "]"], "Previous or next rewrite of the notes", () => marks().rewrites),
      playhead.shortcutAmong(["H", "h"], "Previous or next handoff", () => marks().handoffs),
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
      onclick: () => copy(`harness fork ${data.outline.fork_from}@${playhead.position}`),
    };
    this.sentButton = el("button", { title: "The whole request (s)", onclick: () => showSent(data, playhead.position) }, "What was sent");
    this.forkButton = el("button", fork, "Copy fork command");
    return el("div.actions", this.sentButton, this.forkButton, el("button", { onclick: copyLink }, "Copy link"));
  }

  #resize() {
    const { data } = this;
    const { problem } = data.outline;
    const drawn = this.playhead.resize(data.turns, data.playing);
    this.timeline.draw(runLanes(data, this.#findings));
    this.sentButton.disabled = !data.turns;
    fill(this.details, runDetails(data));
    fill(this.problem, problem && callout("red", spaced(data.run.status), prose(problem)));
    return drawn;
  }

  #update() {
    this.#resize();
    if (this.#tab === "events" || this.#tab === "setup") this.#drawTab();
    this.#audit();
  }

  #audit = latestOnly(async () => {
    let latest;
    while (!latest?.done && !this.signal.aborted) {
      latest = await load("runs", this.data.key, "findings");
      if (latest.done || !this.#findings.done) this.#findings = latest;
      const progress = latest.done ? count(latest.findings.length) : percent(latest.through / this.data.turns);
      fill(this.tabs.buttons.findings, "Findings", el("span.count", progress));
      if (this.#tab === "findings") this.#drawTab();
    }
    this.timeline.draw(runLanes(this.data, this.#findings));
    await pause(AUDIT_REST_MILLISECONDS);
  });

  async #show(number) {
    if (!this.data.turns) return fill(this.screen.picture, el("p.blank", "No turn has been played yet."));
    const numbers = Array.from({ length: Math.min(number, RECENT_TURNS + 1) }, (_, back) => number - back);
    const [turn, ...earlier] = await Promise.all(numbers.map((each) => this.data.turn(each)));
    this.screen.show(turn, await this.screen.prepare(turn, turn.played[this.#moment]));
    const moved = this.#shown?.number !== number;
    const changed = moved || this.#shown.events.length !== turn.events.length;
    this.#shown = turn;
    if (this.#tab === "turn" && changed) this.#drawTab();
    if (this.#tab === "turn" && moved) this.story.scrollTop = 0;
    fill(this.recent, recentTurns(this.data, earlier));
    this.notes.show(turn);
    this.timeline.point(number);
    this.main.dataset.turn = number;
    this.data.warm("turns", number);
  }

  #openTab(tab) {
    this.#tab = tab;
    this.recent.hidden = tab !== "turn";
    this.#drawTab();
    this.story.scrollTop = 0;
    if (tab === "search") this.search.field.select();
  }

  #drawTab() {
    const { data } = this;
    const content = {
      turn: () => this.#shown && describeTurn(data, this.#shown),
      events: () => eventList(data),
      findings: () => findingList(data, this.#findings),
      search: () => this.search.node,
      setup: () => setupFacts(data),
    };
    fill(this.story, content[this.#tab]());
  }
}
