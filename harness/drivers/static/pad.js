// Keys and on-screen buttons, turned into the presses of one turn.

const KEYS = {
  ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right",
  KeyX: "a", KeyZ: "b", KeyA: "l", KeyS: "r", KeyC: "select", Enter: "start",
};

export class Pad {
  #element; #play;
  #mode = "one";
  #holds = false;
  #most = Infinity;
  #down = new Set();
  #chord = new Set();
  #linedUp = [];

  // `play` resolves to whether the presses were taken.
  constructor(element, play) {
    this.#element = element;
    this.#play = play;
    for (const button of this.#all("[data-button]")) this.#listenTo(button);
    for (const choice of this.#all("[data-mode]")) choice.onclick = () => this.#choose(choice.dataset.mode);
    this.#one("#send").onclick = () => this.#send();
    this.#one("#undo").onclick = () => this.#undo();
    // A clicked button would keep the focus, and take Enter and Space for itself.
    for (const button of this.#all("button")) button.onmousedown = (event) => event.preventDefault();
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", (event) => this.#release(KEYS[event.code], event.shiftKey));
    addEventListener("blur", () => { this.#down.clear(); this.#chord.clear(); this.#draw(); });
  }

  show({ buttons, holds, due, max_presses }) {
    this.#most = max_presses;
    this.#holds = Boolean(holds);
    this.#one("#hold input").max = holds;
    this.#element.disabled = due !== "press";
    for (const button of this.#all("[data-button]")) button.hidden = !buttons.includes(button.dataset.button);
    this.#one("#hold").hidden = this.#one('[data-mode="chord"]').hidden = !holds;
    this.#draw();
  }

  #all(selector) { return this.#element.querySelectorAll(selector); }
  #one(selector) { return this.#element.querySelector(selector); }

  #listenTo(button) {
    const name = button.dataset.button;
    button.onpointerdown = (event) => {
      document.activeElement.blur();
      button.setPointerCapture(event.pointerId);
      this.#hold(name);
    };
    button.onpointerup = button.onpointercancel = (event) => this.#release(name, event.shiftKey);
    button.oncontextmenu = (event) => event.preventDefault();
    // A keyboard or a screen reader clicks with no pointer.
    button.onclick = (event) => { if (!event.detail && !event.pointerType) { this.#hold(name); this.#release(name); } };
  }

  #keyDown(event) {
    if (event.key === "Escape") return document.activeElement.blur();
    const typing = event.target.matches("input, textarea, select");
    const activating = event.target.matches("button, summary") && ["Enter", "Space"].includes(event.code);
    if (typing || activating || event.ctrlKey || event.metaKey || event.altKey) return;
    const own = { Space: () => this.#send(), Backspace: () => this.#undo() };
    const act = event.code in KEYS ? () => this.#hold(KEYS[event.code]) : own[event.code];
    if (!act) return;
    event.preventDefault();
    if (!event.repeat && !this.#element.disabled) act();
  }

  #hold(name) {
    if (this.#element.disabled || this.#one(`[data-button="${name}"]`).hidden) return;
    this.#down.add(name);
    this.#chord.add(name);
    this.#draw();
  }

  // Buttons that were down at one time are a chord, where the rule has chords.
  #release(name, lineUp = false) {
    if (!this.#down.delete(name)) return;
    if (this.#holds && (this.#down.size || this.#mode === "chord")) return this.#draw();
    const alone = !this.#linedUp.length;
    this.#lineUp(this.#holds ? [...this.#chord] : [name]);
    if (this.#mode === "one" && !lineUp) alone ? this.#play(this.#linedUp.splice(0)) : this.#send();
    this.#draw();
  }

  #lineUp(names) {
    const frames = this.#holds && this.#one("#hold input").value;
    this.#linedUp.push(names.join("+") + (frames ? `:${frames}` : ""));
    this.#chord.clear();
  }

  // A row that is not taken comes back, to be mended.
  async #send() {
    if (this.#mode === "chord" && this.#chord.size) this.#lineUp([...this.#chord]);
    const row = this.#linedUp.splice(0);
    this.#draw();
    if (!(await this.#play(row))) this.#linedUp.unshift(...row);
    this.#draw();
  }

  #undo() {
    if (this.#chord.size) this.#chord.clear();
    else this.#linedUp.pop();
    this.#draw();
  }

  #choose(mode) {
    if (this.#chord.size) this.#lineUp([...this.#chord]);
    this.#mode = mode;
    this.#draw();
  }

  #draw() {
    const chosen = this.#mode === "chord" ? this.#chord : this.#down;
    const waiting = [...this.#linedUp, this.#mode === "chord" ? [...this.#chord].join("+") : ""].join(" ").trim();
    for (const button of this.#all("[data-button]")) button.classList.toggle("down", chosen.has(button.dataset.button));
    for (const choice of this.#all("[data-mode]")) choice.ariaPressed = choice.dataset.mode === this.#mode;
    this.#one("#lined-up").hidden = !waiting;
    this.#one("output").textContent = waiting;
    this.#one(".size").textContent = `${this.#linedUp.length} of ${this.#most} presses`;
    this.#one(".size").classList.toggle("over", this.#linedUp.length > this.#most);
    this.#one("#send span").textContent = waiting ? "Press" : "Wait";
    this.#one("#send").classList.toggle("primary", Boolean(waiting));
  }
}
