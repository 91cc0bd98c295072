// Two runs side by side, with how each keeps its memory and what only one knows.
"use strict";

class PairSide {
  constructor(data) {
    this.data = data;
    this.screen = new GameScreen(data);
    this.heading = el("header");
    this.story = el("div.scroll.story", { tabindex: 0 });
    this.node = el("section.panel.side", { "aria-label": data.run.name }, this.heading, this.screen.node, this.story);
  }

  async prepare(number) {
    const turn = await this.data.turn(number);
    return { turn, picture: await this.screen.prepare(turn) };
  }

  show({ turn, picture }) {
    const { key, run } = this.data;
    this.screen.show(turn, picture);
    const moved = Number(this.node.dataset.turn) !== turn.number;
    this.node.dataset.turn = turn.number;
    patch(
      this.heading,
      el("h2", { title: run.name }, turnLink(key, turn.number, run.name)),
      badges(run),
      scoreBadges(run),
      el("span.faint", joined(`turn ${count(turn.number)}`, run.model, `rule ${run.rule}`, `cost ${runCost(run)}`)),
    );
    (moved ? fill : patch)(this.story, describeTurn(this.data, turn));
    if (moved) this.story.scrollTop = 0;
    this.data.warm("turns", turn.number);
  }
}

class PairPage {
  static async open(signal, left, right, lock, step) {
    // An export holds each pair in one order only.
    const keys = LIVE ? [left, right] : [left, right].sort();
    const runs = await Promise.all(keys.map(RunData.open));
    const page = new PairPage(runs, lock === "milestone" ? lock : "turn", signal);
    await page.#loadOutline(page.playhead.named(step));
    poll(signal, async () => {
      const changes = await Promise.all(runs.map((run) => run.refresh()));
      if (changes.includes(true)) await page.#loadOutline();
    });
    return page;
  }

  #step = null;

  constructor(runs, lock, signal) {
    Object.assign(this, { runs, lock, keys: runs.map((run) => run.key) });
    const addressOf = (step) => address("pair", ...this.keys, this.lock, step);
    this.playhead = new Playhead({ noun: "Step", show: (step) => this.#show(step), addressOf, signal });
    this.timeline = new Timeline(this.playhead);
    this.sides = runs.map((run) => new PairSide(run));
    this.habits = el("div.habits");
    this.knowledge = el("div.knowledge");
    this.pages = el("div.sides");
    const pages = el("details", el("summary", "Both pages of notes"), this.pages);
    const memory = el("div.scroll", { tabindex: 0 }, this.habits, this.knowledge, pages);
    this.legend = el("span.faint");
    this.locks = choice("Lock", { turn: "Lock by turn", milestone: "Lock by milestone" }, lock, (chosen) => this.#switchTo(chosen));
    this.main = el(
      "main.pair",
      this.sides.map((side) => side.node),
      el("section.panel.notes-diff", { "aria-label": "Memory" }, el("header", el("h2", "Memory"), this.legend), memory),
      el("section.panel.dock", el("div.transport", this.playhead.controls, el("div.actions", this.locks)), this.timeline.node),
    );
    this.nodes = [topBar("Side by side"), this.main];
  }

  go(step) {
    return this.playhead.move(this.playhead.named(step));
  }

  get shortcuts() {
    const flip = () => this.locks.buttons[this.lock === "turn" ? "milestone" : "turn"].click();
    const milestones = () => this.#lanes().flatMap((lane) => lane.spans.filter(({ side }) => side !== "above").map((span) => span.from)).sort((one, other) => one - other);
    return [
      ...this.playhead.shortcuts,
      this.playhead.shortcutAmong(["M", "m"], "Previous or next milestone, or wrong answer", milestones),
      { keys: ["l"], help: "Lock by turn or by milestone", action: flip },
    ];
  }

  async #loadOutline(step) {
    const outline = await load("pairs", ...this.keys, "outline").catch((error) => {
      if (LIVE || !this.runs.every((run) => run.turns)) throw error;
      return { steps: { turn: Math.max(...this.runs.map((run) => run.turns)) }, milestones: [], leftOut: true };
    });
    Object.assign(this, { outline, cache: new Cache("pairs", ...this.keys) });
    const { milestone } = this.locks.buttons;
    milestone.disabled = !outline.milestones.length;
    if (milestone.disabled) this.locks.choose((this.lock = "turn"));
    const leftOut = "this export holds no diff and no milestone lock for this pair; export the two alone for those";
    this.legend.textContent = outline.leftOut ? leftOut : "how each whole run keeps it, and what each knows at this step, in notes and handoff together";
    await this.#resize(step);
    this.#loadHabits();
  }

  #loadHabits = latestOnly(async () => {
    const [left, right] = await Promise.all(this.keys.map((key) => load("runs", key, "habits")));
    const names = Object.keys(left).filter((name) => left[name] || right[name]);
    const rows = names.map((name) => [name, left[name], right[name]].map((text) => el("span", text || "–")));
    patch(this.habits, ["", "Left", "Right"].map((text) => el("h3", text)), rows);
  });

  #resize(step) {
    const drawn = this.playhead.resize(this.outline.steps[this.lock], this.runs.some((run) => run.playing), step);
    this.timeline.draw(this.#lanes());
    return drawn;
  }

  #lanes() {
    const lane = (name, spans) => ({ name, tone: "green", spans, reading: (step) => spans.findLast((span) => span.from <= step)?.label });
    if (this.lock === "milestone") {
      const label = ({ name, turns }) => `${name} (turns ${turns.map(count).join(" and ")})`;
      return [lane("Milestones", this.outline.milestones.map((meeting) => ({ from: meeting.step, label: label(meeting) })))];
    }
    const spans = (run) => run.outline.marks.milestones.map(({ turn, name }) => ({ from: turn, label: name }));
    const laneOf = (run, name) => ({ ...(trialLanes(run)[0] ?? lane(name, spans(run))), name });
    return this.runs.map((run, at) => laneOf(run, at ? "Right" : "Left")).filter((each) => each.spans.length);
  }

  #switchTo(lock) {
    if (lock === this.lock) return;
    this.lock = lock;
    this.#resize(this.#step.switched);
  }

  async #stepAt(number) {
    const { lock, outline, runs } = this;
    if (outline.leftOut) return { turns: runs.map((run) => Math.min(number, run.turns)) };
    const [block, place] = runs[0].place(number);
    const { steps, diffs } = await this.cache.get(lock, block);
    this.cache.warm(lock, runs[0].place(Math.min(number + WARM_TURNS, outline.steps[lock]))[0]);
    return { ...steps[place], known: diffs[steps[place].diff] };
  }

  async #show(number) {
    const step = await this.#stepAt(number);
    const prepared = await Promise.all(this.sides.map((side, at) => side.prepare(step.turns[at])));
    const pages = prepared.map(({ turn }) => turn.notes.text);
    this.sides.forEach((side, at) => side.show(prepared[at]));
    patch(this.pages, pages.map((page) => prose(page)));
    if (step.known !== this.#step?.known) {
      const list = ([title, lines]) => passage(title, lines.map((line) => prose(line)));
      patch(this.knowledge, Object.entries(step.known ?? {}).map(list));
    }
    this.#step = step;
    this.timeline.point(number);
    this.main.dataset.step = number;
  }
}
