// One run's data, kept up to date while it is played.
"use strict";

// The next block is fetched when the playhead is this close to it.
const WARM_TURNS = 20;

class RunData {
  static async open(key) {
    const outline = await load("runs", key, "outline");
    return new RunData(outline.run.key, outline);
  }

  // The run page fills these in as they arrive.
  audit = { done: false, through: 0, findings: [], misses: [], tellings: {}, places: [] };
  probes = { reports: [] };

  constructor(key, outline) {
    this.key = key;
    this.outline = outline;
    this.cache = new Cache("runs", key);
  }

  get run() {
    return this.outline.run;
  }

  get turns() {
    return this.run.turns;
  }

  get console() {
    return this.outline.header.rom.console;
  }

  get playing() {
    return LIVE && this.run.status === "playing";
  }

  get lapses() {
    return this.probes.reports.flatMap((report) => report.lapses);
  }

  /** The block that holds a turn, and the turn's place in it. */
  place(turn) {
    const size = this.outline.block_turns;
    return [Math.floor((turn - 1) / size), (turn - 1) % size];
  }

  async turn(number) {
    const [block, place] = this.place(number);
    // The server may know of a turn that came after the block was fetched.
    if (place >= (await this.cache.get("turns", block)).turns.length) this.cache.forgetFrom(block);
    const { turns, notes } = await this.cache.get("turns", block);
    return { number, ...turns[place], notes: notes[turns[place].version] };
  }

  warm(kind, turn) {
    for (const near of [turn + WARM_TURNS, turn - WARM_TURNS]) {
      if (near >= 1 && near <= this.turns) this.cache.warm(kind, this.place(near)[0]);
    }
  }

  frameUrl(frame) {
    return dataUrl(["runs", this.key, "frames", `${frame}.png`]);
  }

  /** Whether anything changed. */
  async refresh() {
    if ((await load("runs", this.key, "revision")) === this.outline.revision) return false;
    const outline = await load("runs", this.key, "outline");
    const grew = outline.run.id === this.run.id && outline.run.turns >= this.turns && !outline.run.damage && !this.run.damage;
    this.cache.forgetFrom(grew ? this.place(this.turns)[0] : 0);
    this.outline = outline;
    return true;
  }
}
