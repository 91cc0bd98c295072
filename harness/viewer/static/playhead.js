// The position in a run or a pair of runs, and the controls that move it.
"use strict";

const SPEEDS = [1, 2, 4, 10, 30];
// Browsers refuse a page that changes its address much more often than this.
const ADDRESS_MILLISECONDS = 120;

class Playhead {
  #timer = null;
  #addressTimer = null;
  #typing = false;

  /** `show(position)` draws a position, and `addressOf(position)` names it. `shown` trails `position` until then. */
  constructor({ noun, show, addressOf, signal }) {
    Object.assign(this, { position: 1, shown: 1, length: 1, following: false, addressOf, signal });
    this.draw = latestOnly(async () => {
      const { position } = this;
      await show(position);
      this.shown = position;
      if (!this.#typing) this.#writeField();
      this.#addressTimer ??= setTimeout(() => this.writeAddress(), ADDRESS_MILLISECONDS);
    });
    this.slider = el("input.scrubber", { type: "range", min: 1, "aria-label": "Scrubber", oninput: () => this.move(Number(this.slider.value)) });
    this.field = el("input.position", {
      role: "spinbutton",
      inputmode: "numeric",
      "aria-label": noun,
      oninput: () => (this.#typing = true),
      onblur: () => this.#typing && this.#takeTyped(),
      onkeydown: ({ key }) => {
        if (key === "Enter") this.#takeTyped();
        if (key === "ArrowUp" || key === "ArrowDown") this.move(this.position + (key === "ArrowUp" ? 1 : -1));
      },
    });
    this.total = el("span.faint");
    this.playButton = iconButton("play", "Play or pause (Space)", () => this.toggle());
    this.speed = el(
      "select",
      { "aria-label": "Speed", onchange: () => focusedByPointer && this.speed.blur() },
      SPEEDS.map((speed) => el("option", { value: speed, selected: speed === 4 }, `${speed} / s`)),
    );
    this.followButton = el("button.follow", { hidden: true, onclick: () => this.move(this.length) }, "Live");
    this.controls = [
      iconButton("back", "Back (←)", () => this.move(this.position - 1)),
      this.playButton,
      iconButton("forward", "Forward (→)", () => this.move(this.position + 1)),
      el("label.counter", noun, this.field, this.total),
      this.speed,
      this.followButton,
    ];
    signal.addEventListener("abort", () => this.#stop());
  }

  get shortcuts() {
    const by = (steps) => (forward, event) =>
      this.move(this.position + (forward ? 1 : -1) * steps * (event.shiftKey ? 10 : 1));
    return [
      { keys: ["ArrowLeft", "ArrowRight"], help: "One turn, or ten with Shift", action: by(1) },
      { keys: ["Home", "End"], help: "First or last turn", action: (end) => this.move(end ? this.length : 1) },
      { keys: [" "], help: "Play or pause", action: () => this.toggle() },
    ];
  }

  /** A key that goes to the previous or the next of `positions()`. */
  shortcutAmong(keys, help, positions) {
    const action = (forward) => {
      const all = positions();
      const target = forward ? all.find((at) => at > this.position) : all.findLast((at) => at < this.position);
      if (target) this.move(target);
    };
    return { keys, help, action };
  }

  /** The position that an address names. A page that was following goes on following, after a reload too. */
  named(text, otherwise = 1) {
    return history.state?.following ? Infinity : (parseCount(text) ?? otherwise);
  }

  /** A playhead at the end stays at the end, also while a run is stopped and resumed. */
  resize(length, live, position = this.following ? length : this.position) {
    this.length = Math.max(1, length);
    this.slider.max = this.field.ariaValueMax = this.length;
    this.total.textContent = `of ${count(length)}`;
    this.followButton.hidden = !live;
    return this.move(position);
  }

  move(position) {
    this.position = Math.min(Math.max(1, position), this.length);
    this.following = LIVE && this.position === this.length;
    this.followButton.setAttribute("aria-pressed", this.following);
    this.slider.value = this.position;
    return this.draw();
  }

  writeAddress() {
    clearTimeout(this.#addressTimer);
    this.#addressTimer = null;
    if (!this.signal.aborted) replaceAddress(this.addressOf(this.shown), { following: this.following });
  }

  #takeTyped() {
    const position = parseCount(this.field.value) ?? this.position;
    this.#typing = false;
    this.#writeField();
    this.move(position);
  }

  #writeField() {
    const { field, shown } = this;
    const selected = document.activeElement === field && field.selectionStart < field.selectionEnd;
    field.value = field.ariaValueNow = shown;
    if (selected) field.select();
  }

  toggle() {
    if (this.#timer) return this.#stop();
    if (this.position === this.length) this.move(1);
    fill(this.playButton, icon("pause"));
    this.#playNext();
  }

  #playNext() {
    this.#timer = setTimeout(() => {
      this.move(this.position + 1);
      if (this.position < this.length) this.#playNext();
      else this.#stop();
    }, 1000 / this.speed.value);
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#timer = null;
    fill(this.playButton, icon("play"));
  }
}
