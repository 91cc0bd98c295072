// Finding words in a run's thoughts, handoffs and notes.
"use strict";

const MATCHES_AT_A_TIME = 200;
const CONTEXT_CHARS = 60;
const BLOCKS_AHEAD = 3;

class Search {
  #query = null;

  constructor(data) {
    this.data = data;
    this.field = el("input.wide", {
      type: "search",
      placeholder: "Search thoughts, handoffs and notes",
      "aria-label": "Search",
      oninput: () => this.#search().catch(complain),
      onkeydown: (event) => event.key === "Enter" && this.results.querySelector("a")?.focus(),
    });
    this.status = el("p.faint", { role: "status" });
    this.results = el("div.results");
    this.node = el("div.search", this.field, this.status, this.results);
  }

  async #search() {
    const words = this.field.value.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const query = (this.#query = words && new RegExp(words.replace(/\s+/g, "\\s+"), "iu"));
    fill(this.results);
    fill(this.status, query && "Searching…");
    if (!query) return;
    let found = 0;
    for await (const match of this.#matches(query)) {
      if (query !== this.#query) return;
      if (found && found % MATCHES_AT_A_TIME === 0) await this.#askForMore(found);
      this.results.append(match);
      found += 1;
    }
    if (query === this.#query) fill(this.status, `${count(found)} ${found === 1 ? "match" : "matches"}`);
  }

  async #askForMore(found) {
    fill(this.status, `The first ${count(found)} matches`);
    const more = el("button", "Show more");
    this.results.append(more);
    await new Promise((resolve) => more.addEventListener("click", resolve));
    more.remove();
  }

  /** A line of the notes is a match when it is written, and not again for as long as it stands. */
  async *#matches(query) {
    const { data } = this;
    const [lastBlock] = data.place(data.turns);
    let standing = [];
    for (let block = 0; block <= lastBlock && query === this.#query; block++) {
      data.cache.warm("turns", Math.min(block + BLOCKS_AHEAD, lastBlock));
      const { turns, notes } = await data.cache.get("turns", block);
      for (const { played, events, version } of turns) {
        const lines = notes[version].text.split("\n").filter((line) => query.test(line));
        const fresh = lines.filter((line) => !standing.includes(line)).map((line) => ["blue", "notes", line]);
        standing = lines;
        for (const [tone, label, text] of [...events.flatMap(searchedTexts), ...fresh]) {
          const match = text && query.exec(text);
          if (match) yield entry(data, played.turn, tone, label, excerpt(text, match));
        }
      }
    }
  }
}

function searchedTexts(event) {
  if (event.type === "handoff") return [["grey", "handoff", event.text]];
  if (event.type === "sculpted") return [["violet", "sculptor", joined(event.reason, event.context)]];
  if (event.type !== "call") return [];
  const { thinking, text } = event.reply;
  return [["grey", "thought", event.role === "handoff" ? thinking : joined(thinking, text)]];
}

function excerpt(text, match) {
  const end = match.index + match[0].length;
  const [from, to] = [Math.max(0, match.index - CONTEXT_CHARS), end + CONTEXT_CHARS];
  return [from > 0 && "…", text.slice(from, match.index), el("mark", match[0]), text.slice(end, to), to < text.length && "…"];
}
