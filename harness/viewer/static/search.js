// Finding words in a run's thoughts, handoffs and notes.
"use strict";

const MATCHES_AT_A_TIME = 200;
const CONTEXT_CHARS = 60;
const BLOCKS_AHEAD = 3;

const ACCENTS = /[\u0300-\u036f]/g;

/** `text` with plain letters for accented ones. Its length stays, so places in it are places in `text`. */
function folded(text) {
  return text.replace(/[‘’]/g, "'").replace(/[\u00c0-\u1fff]/g, (letter) => {
    const plain = letter.normalize("NFD").replace(ACCENTS, "");
    return plain.length === 1 ? plain : letter;
  });
}

/** A pattern for folded text, or null if there are no words. */
function queryFor(words) {
  const letters = Array.from(folded(words).replace(ACCENTS, "").trim().replace(/\s+/g, " "));
  const pattern = (letter) => (letter === " " ? "\\s+" : `\\u{${letter.codePointAt(0).toString(16)}}${ACCENTS.source}*`);
  return letters.length ? new RegExp(letters.map(pattern).join(""), "iu") : null;
}

/** Marks each match in `root`, even across elements, and gives the first mark. */
function markMatches(root, query) {
  if (!query) return null;
  const matches = [...folded(root.textContent).matchAll(new RegExp(query, "giu"))].reverse();
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  for (let start = 0; walker.nextNode(); start += walker.currentNode.length) texts.push([walker.currentNode, start]);
  for (const [text, start] of texts) {
    for (const match of matches) {
      const [from, to] = [Math.max(0, match.index - start), Math.min(text.length, match.index + match[0].length - start)];
      if (from >= to) continue;
      const range = new Range();
      range.setStart(text, from);
      range.setEnd(text, to);
      range.surroundContents(el("mark"));
    }
  }
  return root.querySelector("mark");
}

class Search {
  #query = null;

  /** `onopen` gets the hit that was clicked, as {turn, label, query}. */
  constructor(data, onopen) {
    Object.assign(this, { data, onopen });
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
    const query = (this.#query = queryFor(this.field.value));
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
        const lines = notes[version].text.split("\n").filter((line) => query.test(folded(line)));
        const fresh = lines.filter((line) => !standing.includes(line)).map((line) => ["blue", "notes", line]);
        standing = lines;
        for (const [tone, label, text] of [...events.flatMap(searchedTexts), ...fresh]) {
          const match = text && query.exec(folded(text));
          if (!match) continue;
          const hit = entry(data, played.turn, tone, label, excerpt(text, match));
          hit.onclick = () => {
            this.results.querySelector("[aria-current]")?.removeAttribute("aria-current");
            hit.ariaCurrent = true;
            this.onopen({ turn: played.turn, label, query });
          };
          yield hit;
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
  return [from > 0 && "…", text.slice(from, match.index), el("mark", text.slice(match.index, end)), text.slice(end, to), to < text.length && "…"];
}
