// One run: the screen, the turn, the notes and the timeline.
"use strict";

const AUDIT_REST_MILLISECONDS = 2000;
const RECENT_TURNS = 5;

function runDetails({ run, outline: { marks } }) {
  const fork = run.parent && `fork of ${run.parent}@${run.parent_turn}`;
  return [
    badges(run),
    scoreBadges(run),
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
    page.#readProbes();
    poll(signal, async () => (await page.data.refresh()) && page.#update());
    return page;
  }

  #probesStamp = null;
  #tab = "turn";
  #moment = "frame";
  #shown = null;
  #detour = null;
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
    const list = (...content) => el("div.scroll.list", { tabindex: 0, hidden: true, onkeydown: moveInList }, content);
    this.lists = { wrong: list(), events: list(), findings: list(), search: list(this.search.node), setup: list() };
    this.lists.wrong.classList.add("misses");
    // On a narrow page the screen is far above these.
    this.lists.wrong.onclick = this.lists.events.onclick = this.lists.findings.onclick = ({ target }) =>
      target.closest("a") && this.screen.node.scrollIntoView({ block: "nearest" });
    this.story.onclick = ({ target }) => this.#followCause(target.closest(".trial a"));
    this.recent = el("footer.recents", { "aria-label": "Earlier turns" });
    const tabs = { turn: "Turn", ...(data.run.has_trials && { wrong: "Wrong" }), events: "Events", findings: "Findings", search: "Search", setup: "Setup" };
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
    const tabs = Object.values(this.tabs.buttons);
    const flip = () => this.moments.choose(this.#moment === "frame" ? "next_frame" : "frame");
    return [
      ...playhead.shortcuts,
      playhead.shortcutAmong(["[", "]"], "Previous or next rewrite of the notes", () => marks().rewrites),
      playhead.shortcutAmong(["H", "h"], "Previous or next end of a window", () => [...marks().handoffs, ...marks().cuts, ...marks().failed_handoffs].sort((one, other) => one - other)),
      playhead.shortcutAmong(["M", "m"], "Previous or next milestone", () => marks().milestones.map(({ turn }) => turn)),
      ...(this.data.run.has_trials ? [playhead.shortcutAmong(["W", "w"], "Previous or next wrong answer", () => wrongTurns(marks()))] : []),
      { keys: ["a"], help: "The screen before or after the buttons", action: flip },
      { keys: ["/"], help: "Search", action: () => this.tabs.choose("search") },
      { keys: tabs.map((_, at) => `${at + 1}`), help: "The panels, from Turn to Setup", action: (at) => tabs[at].click() },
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
    this.timeline.draw(runLanes(data));
    this.sentButton.disabled = !data.turns;
    patch(this.details, runDetails(data));
    patch(this.problem, problem && callout("red", spaced(data.run.status), prose(problem)));
    return drawn;
  }

  #update() {
    this.#resize();
    this.#drawList();
    this.#audit();
    this.#readProbes();
  }

  #readProbes = latestOnly(async () => {
    const { data } = this;
    if (this.#probesStamp === data.outline.probes_stamp) return;
    this.#probesStamp = data.outline.probes_stamp;
    data.probes = await load("runs", data.key, "probes");
    this.#drawFindings();
  });

  #audit = latestOnly(async () => {
    let latest;
    while (!latest?.done && !this.signal.aborted) {
      latest = await load("runs", this.data.key, "findings");
      if (latest.done || !this.data.audit.done) this.data.audit = latest;
      this.#drawFindings();
    }
    await pause(AUDIT_REST_MILLISECONDS);
  });

  /** All that shows the audit or the probes. */
  #drawFindings() {
    const { audit, lapses, turns } = this.data;
    const progress = audit.done ? count(lapses.length + audit.findings.length) : percent(audit.through / (turns || 1));
    patch(this.tabs.buttons.findings, "Findings", el("span.count", progress));
    this.#drawList();
    if (!audit.done && !lapses.length) return;
    this.timeline.draw(runLanes(this.data));
    if (lapses.length || audit.misses.length || this.story.querySelector(".lapse")) this.playhead.draw();
  }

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
    const marked = this.#pointAtMiss();
    if (this.main.dataset.turn !== `${number}`) this.#arrive(marked);
    this.main.dataset.turn = number;
    this.data.warm("turns", number);
  }

  /** On a narrow page, what a link from a wrong answer leads to may be far from that link. */
  #arrive([entry, cause]) {
    [entry, cause].forEach(revealInPanel);
    if (this.#detour?.to !== this.#shown) return;
    (this.#detour.isScreen ? this.screen.node : cause)?.scrollIntoView({ block: "nearest" });
  }

  #tell(turn, query) {
    const story = el("div", describeTurn(this.data, turn));
    for (const text of story.querySelectorAll(".prose")) markMatches(text, query);
    if (this.#shown === turn.number) return patch(this.story, [...story.childNodes]);
    this.#shown = turn.number;
    fill(this.story, [...story.childNodes]).scrollTop = 0;
  }

  /** From a wrong answer to a turn that explains it. What that turn told is on the screen that the player saw. */
  #followCause(link) {
    if (!link) return;
    this.#detour = { from: this.#shown, to: Number(link.dataset.to), isScreen: link.textContent.startsWith(TOLD_BY) };
    this.moments.choose("frame");
  }

  /** A wrong answer stays marked while the reader looks at its cause. Gives what should be in sight. */
  #pointAtMiss() {
    const detour = this.#detour;
    if (detour && this.#shown !== detour.to && this.#shown !== detour.from) this.#detour = null;
    const turn = this.#detour?.from ?? this.#shown;
    const list = this.lists.wrong;
    const entry = list.querySelector(`[href="${address("run", this.data.key, turn)}"]`);
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    entry?.setAttribute("aria-current", "true");
    return [entry, this.story.querySelector(`[data-asked="${turn}"]`)];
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
    this.#pointAtMiss().forEach(revealInPanel);
    if (tab !== "search") return;
    this.search.field.focus({ preventScroll: true });
    this.search.field.select();
  }

  /** The turn is shown under the wrong answers, and under the hits of a search once one has been opened. */
  #arrange() {
    const tab = this.#tab;
    for (const [name, list] of Object.entries(this.lists)) list.hidden = name !== tab;
    this.story.hidden = tab !== "turn" && tab !== "wrong" && !(tab === "search" && this.#hit);
    this.recent.hidden = tab !== "turn";
  }

  #drawList() {
    const content = { wrong: missList, events: eventList, findings: findingList, setup: setupFacts }[this.#tab];
    if (content) patch(this.lists[this.#tab], content(this.data));
    this.#pointAtMiss();
  }
}
