// The notes, with their latest change and the origin of each fact, and the diff of two pages.
"use strict";

/** `cuts` count code points, so `letters` is Array.from(text). Every second piece is wrapped in `tag`. */
function pieces(letters, cuts, tag) {
  return cuts.slice(1).map((end, at) => {
    const text = letters.slice(cuts[at], end).join("");
    return at % 2 ? el(tag, text) : text;
  });
}

function blameText([turn, by, survived, reworded, returned, exact]) {
  return joined(
    `First written at turn ${count(turn)}${by === "player" ? "" : ` by the ${by}`}`,
    `survived ${counted(survived, "rewrite")}`,
    exact ? reworded && `reworded at ${count(reworded)}` : `unsure: these words are from turn ${count(reworded)}`,
    returned && `came back at ${count(returned)}`,
  );
}

// A click waits this long, in case it is the start of a double click that selects a word.
const DOUBLE_CLICK_MILLISECONDS = 400;

class NotesPanel {
  #turn = null;
  #marks = null;
  #query = null;
  #chosen = null;
  #clickTimer = null;

  constructor(data) {
    this.data = data;
    this.heading = el("span.faint");
    this.page = el("div.notes", { dir: "auto" });
    this.removed = el("div.removed");
    this.origin = el("footer.origin", { "aria-live": "polite" });
    this.node = el(
      "section.panel.notes-panel",
      { "aria-label": "Notes" },
      el("header", el("h2", "Notes"), this.heading),
      el("div.scroll", { tabindex: 0, onkeydown: (event) => this.#pressKey(event), onpointerdown: () => clearTimeout(this.#clickTimer) }, this.page, this.removed),
      this.origin,
    );
  }

  /** The text appears at once, and its marks when the analysis has come that far. `query` is marked too. */
  show(turn, query) {
    const { version, notes, number } = turn;
    const same = this.#turn?.version === version && this.#turn.notes.text === notes.text && this.#query === query;
    const when = notes.turn === number ? "written in this turn" : ["from turn ", turnLink(this.data.key, Math.max(1, notes.turn), count(notes.turn))];
    this.#turn = turn;
    this.#query = query;
    this.node.classList.toggle("fresh", notes.turn === number);
    patch(this.heading, version > 0 && [`version ${count(version)}, `, when, notes.by !== "player" && ` (${notes.by})`]);
    if (!same) {
      this.#marks = null;
      fill(this.page, notes.text || el("span.faint", "The page is blank."));
      revealInPanel(markMatches(this.page, query));
      fill(this.removed);
      fill(this.origin, version > 0 && "Tracing the facts…");
    }
    this.#mark();
  }

  #mark = latestOnly(async () => {
    const { version, notes, number } = this.#turn;
    if (version && !this.#marks) {
      const block = await this.data.cache.get("notes", this.data.place(number)[0]);
      // In a live run, a sculptor may have replaced the version since the turn was fetched.
      if (this.#turn.version !== version || !block[version]) return;
      this.#marks = block[version];
      this.#draw(Array.from(notes.text), this.#marks);
    }
    this.data.warm("notes", number);
  });

  #draw(letters, { statements, removed }) {
    let done = 0;
    const nodes = statements.map(([cuts, blame]) => {
      const gap = letters.slice(done, cuts[0]).join("");
      const content = pieces(letters, cuts, "ins");
      done = cuts.at(-1);
      // Not a link, in which no text could be selected.
      const statement = el("span.statement", { "data-by": blame[1], "data-turn": Math.max(1, blame[0]) }, content);
      statement.blame = blame;
      statement.onpointerenter = () => this.#explain(statement);
      statement.onpointerleave = () => this.#explain(this.#chosen);
      statement.onclick = ({ detail }) => {
        const open = () => statement.isConnected && getSelection().isCollapsed && this.#open(statement);
        if (detail < 2) this.#clickTimer = setTimeout(open, DOUBLE_CLICK_MILLISECONDS);
      };
      return [gap, statement];
    });
    fill(this.page, nodes, letters.slice(done).join(""));
    const lines = removed.map((parts) => prose(marked(parts, "del")));
    fill(this.removed, lines.length > 0 && passage("Removed by this rewrite", lines));
    const first = markMatches(this.page, this.#query);
    this.#choose(this.#statements.find((each) => each.textContent === this.#chosen?.textContent));
    revealInPanel(first ?? this.#chosen ?? this.page.querySelector("ins"));
  }

  get #statements() {
    return [...this.page.querySelectorAll(".statement")];
  }

  /** The panel keeps the focus, so that it is one tab stop and outlasts the statements in it. */
  #pressKey(event) {
    const { key } = event;
    const statements = this.#statements;
    if (key === "Enter" && this.#chosen) this.#open(this.#chosen);
    const next = statements[statements.indexOf(this.#chosen) + { ArrowDown: 1, ArrowUp: -1 }[key]];
    if (!next) return;
    event.preventDefault();
    this.#choose(next);
    revealInPanel(next);
  }

  #choose(statement) {
    this.#chosen?.classList.remove("chosen");
    statement?.classList.add("chosen");
    this.#explain((this.#chosen = statement));
  }

  #explain(statement) {
    fill(this.origin, statement ? blameText(statement.blame) : "Click a fact to go to the turn where it was first written. By keyboard, use ↑, ↓ and Enter.");
  }

  #open(statement) {
    location.hash = address("run", this.data.key, statement.dataset.turn);
  }
}

const marked = (parts, tag) => parts.map(({ text, changed }) => (changed ? el(tag, text) : text));

function diffTable(rows) {
  if (!rows.length) return el("p.faint", "Both pages are blank.");
  const row = (each) => el("div.row", { "data-change": each.change }, prose(marked(each.old, "del")), prose(marked(each.new, "ins")));
  return el("div.diff", rows.map(row));
}
