// The notes, with their latest change and the origin of each statement, and the diff of two pages.
"use strict";

/** `cuts` count code points, so `letters` is Array.from(text). Every second piece is wrapped in `tag`. */
function pieces(letters, cuts, tag) {
  return cuts.slice(1).map((end, at) => {
    const text = letters.slice(cuts[at], end).join("");
    return at % 2 ? el(tag, text) : text;
  });
}

function blameText([turn, by, survived, reworded, returned]) {
  return joined(
    `First written at turn ${count(turn)}${by === "player" ? "" : ` by the ${by}`}`,
    `survived ${counted(survived, "rewrite")}`,
    reworded && `reworded at ${count(reworded)}`,
    returned && `came back at ${count(returned)}`,
  );
}

class NotesPanel {
  #turn = null;
  #marked = false;

  constructor(data) {
    this.data = data;
    this.heading = el("span.faint");
    this.page = el("div.notes", { dir: "auto" });
    this.removed = el("div.removed");
    this.origin = el("footer");
    this.node = el(
      "section.panel.notes-panel",
      { "aria-label": "Notes" },
      el("header", el("h2", "Notes"), this.heading),
      el("div.scroll", { tabindex: 0 }, this.page, this.removed),
      this.origin,
    );
  }

  /** The text appears at once, and its marks when the analysis has come that far. */
  show(turn) {
    const { version, notes, number } = turn;
    const same = this.#turn?.version === version && this.#turn.notes.text === notes.text;
    const when = notes.turn === number ? "written in this turn" : ["from turn ", turnLink(this.data.key, Math.max(1, notes.turn), count(notes.turn))];
    this.#turn = turn;
    this.node.classList.toggle("fresh", notes.turn === number);
    fill(this.heading, version > 0 && [`version ${count(version)}, `, when, notes.by !== "player" && ` (${notes.by})`]);
    if (!same) {
      this.#marked = !version;
      fill(this.page, notes.text || el("span.faint", "The page is blank."));
      fill(this.removed);
      fill(this.origin, version > 0 && "Tracing the statements…");
    }
    this.#mark();
  }

  #mark = latestOnly(async () => {
    const { version, notes, number } = this.#turn;
    if (!this.#marked) {
      const block = await this.data.cache.get("notes", this.data.place(number)[0]);
      // In a live run, a sculptor may have replaced the version since the turn was fetched.
      if (this.#turn.version !== version || !block[version]) return;
      this.#marked = true;
      this.#draw(Array.from(notes.text), block[version]);
    }
    this.data.warm("notes", number);
  });

  #draw(letters, { statements, removed }) {
    const hint = () => fill(this.origin, "Click a statement to go to the turn where it was first written.");
    let done = 0;
    const nodes = statements.map(([cuts, blame]) => {
      const gap = letters.slice(done, cuts[0]).join("");
      const content = pieces(letters, cuts, "ins");
      done = cuts.at(-1);
      if (!blame) return [gap, el("span.heading", content)];
      const explain = () => fill(this.origin, blameText(blame));
      const href = address("run", this.data.key, Math.max(1, blame[0]));
      const listeners = { onpointerenter: explain, onfocus: explain, onpointerleave: hint, onblur: hint };
      return [gap, el("a.statement", { href, draggable: "false", "data-by": blame[1], ...listeners }, content)];
    });
    fill(this.page, nodes, letters.slice(done).join(""));
    const lines = removed.map(([text, cuts]) => prose(pieces(Array.from(text), cuts, "del")));
    fill(this.removed, lines.length > 0 && passage("Removed by this rewrite", lines));
    hint();
    this.#reveal(this.page.querySelector("ins"));
  }

  /** Scrolls the notes alone, where scrollIntoView would move a narrow page too. */
  #reveal(change) {
    const box = this.page.parentElement;
    const top = change ? change.offsetTop - box.scrollTop : 0;
    if (top < 0 || top > box.clientHeight - 40) box.scrollTop += top - box.clientHeight / 2;
  }
}

function diffTable(rows, oldText, newText) {
  if (!rows.length) return el("p.faint", "Both pages are blank.");
  const [oldLetters, newLetters] = [Array.from(oldText), Array.from(newText)];
  const table = el("div.diff");
  let row = null;
  for (const [change, before, after] of rows) {
    // Neighbours that only one side holds share a row, so that neither page is pushed out of sight.
    const kind = before && after ? change : "apart";
    if (kind !== "apart" || row?.dataset.change !== "apart") {
      row = table.appendChild(el("div.row", { "data-change": kind }, el("div"), el("div")));
    }
    if (before) row.firstChild.append(prose(pieces(oldLetters, before, "del")));
    if (after) row.lastChild.append(prose(pieces(newLetters, after, "ins")));
  }
  return table;
}
