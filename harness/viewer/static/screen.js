// The screenshot, and the buttons under it.
"use strict";

const BUTTON_SIGNS = new Map(Object.entries({ up: "↑", down: "↓", left: "←", right: "→" }));
/** A chord that is held, such as right+a:30, becomes →+A:30. */
const buttonSign = (press) => press.replace(/[a-z]+/g, (name) => BUTTON_SIGNS.get(name) ?? name.toUpperCase());

class GameScreen {
  constructor(data) {
    this.data = data;
    this.picture = el("div.picture");
    this.buttons = el("div.buttons", { role: "group", "aria-label": "Buttons pressed" });
    this.node = el("div.screen", { "data-console": data.console }, this.picture, this.buttons);
  }

  /** Loaded before it is shown, so that a picture never stands beside another turn's words. */
  async prepare(turn, frame = turn.played.frame) {
    if (!frame) return el("p.blank", "This turn has no screenshot.");
    const url = this.data.frameUrl(frame);
    const attempt = () =>
      new Promise((resolve) => {
        const alt = `The game at turn ${turn.number}`;
        const image = el("img", { decoding: "sync", alt, onload: () => resolve(image), onerror: () => resolve(null), src: url });
      });
    // A picture does not say why it failed, and the server may only have been away.
    return (await attempt()) || (LIVE && (await reach(url).then(attempt))) || el("p.blank", "This screenshot is missing or damaged.");
  }

  show({ played }, picture) {
    const keys = played.buttons.map((name) => el("kbd", { "aria-label": name, title: name.replace(/:(\d+)$/, ", held for $1 frames") }, buttonSign(name)));
    const idle = played.forfeited ? "no usable reply" : "waits";
    fill(this.picture, picture);
    fill(this.buttons, keys.length ? keys : el("span.faint", idle));
    if (played.next_frame) new Image().src = this.data.frameUrl(played.next_frame);
  }
}
