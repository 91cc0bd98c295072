// Lanes of marks and plots on one axis, under the scrubber.
"use strict";

const LANE_WIDTH = 1000;
const SNAP_PIXELS = 5;
const TICK_STROKES = { across: "0v100", above: "10v35", below: "50v50" };

/**
 * A lane has a `name`, a `tone`, and either `spans`, each {from, to, label}, or `values`, one for each
 * position. `reading(position)` gives the text at its right. A span with a `side` takes that half of the lane.
 */
class Timeline {
  #lanes = [];
  #position = 1;

  constructor(playhead) {
    this.playhead = playhead;
    this.cursor = el("div.cursor");
    this.tip = el("div.tip", { hidden: true });
    this.rows = el("div.lanes");
    this.node = el(
      "div.timeline",
      el("div.lane", el("span"), playhead.slider, el("span")),
      this.rows,
      el("div.overlay", this.cursor, this.tip),
    );
  }

  #share(position) {
    return (position - 1) / Math.max(1, this.playhead.length - 1);
  }

  draw(lanes) {
    this.#lanes = lanes;
    const rows = lanes.map((lane) =>
      el(
        `div.lane.${lane.tone}.${lane.values ? "plot" : lane.spans[0]?.side ? "marks.sided" : "marks"}`,
        { id: `lane/${lane.name}`, "data-lane": lane.name },
        el("span.name", lane.name),
        this.#track(lane),
        el("span.reading"),
      ),
    );
    patch(this.rows, rows);
    this.point(this.#position);
  }

  point(position) {
    this.#position = position;
    this.cursor.style.transform = `translateX(${100 * this.#share(position)}%)`;
    this.#lanes.forEach((lane, at) => (this.rows.children[at].lastChild.textContent = lane.reading?.(position) ?? ""));
  }

  #track(lane) {
    const shapes = lane.values ? this.#plot(lane) : this.#marks(lane.spans);
    const frame = { viewBox: `0 0 ${LANE_WIDTH} 100`, preserveAspectRatio: "none", "aria-hidden": "true" };
    const onpointermove = (event) => {
      const { position, label } = this.#under(event, lane);
      if (event.currentTarget.hasPointerCapture(event.pointerId)) this.playhead.move(position);
      fill(this.tip, el("b", count(position)), label);
      this.tip.hidden = false;
      this.tip.style.setProperty("--at", this.#share(position));
      this.tip.style.top = `${event.currentTarget.offsetTop}px`;
    };
    // Capturing the pointer ties a drag to the lane on which it began. A finger may only be scrolling past.
    const onpointerdown = (event) => {
      if (event.button) return;
      getSelection().removeAllRanges(); // Or the browser would drag that instead.
      event.currentTarget.setPointerCapture(event.pointerId);
      if (event.pointerType !== "touch") onpointermove(event);
    };
    const onpointerleave = () => (this.tip.hidden = true);
    return el("div.track", { onpointermove, onpointerdown, onpointerup: onpointermove, onpointerleave }, svg("svg", frame, shapes));
  }

  /** The position under the pointer, or the start of a mark that is close to it. */
  #under(event, lane) {
    const box = event.currentTarget.getBoundingClientRect();
    const perPixel = (this.playhead.length - 1) / box.width;
    const exact = 1 + Math.min(Math.max(0, event.clientX - box.left), box.width) * perPixel;
    const position = Math.round(exact);
    if (lane.values) return { position, label: lane.reading(position) };
    const gap = ({ from, to = from }) => Math.max(from - exact, exact - to, 0);
    const near = lane.spans.filter((span) => gap(span) <= SNAP_PIXELS * perPixel);
    const [span] = near.sort((one, other) => gap(one) - gap(other));
    return { position: span && gap(span) ? Math.max(1, span.from) : position, label: span?.label };
  }

  #marks(spans) {
    const x = (position) => Math.round(2 * LANE_WIDTH * this.#share(Math.max(1, position))) / 2;
    const ticks = ([side, group]) => {
      const strokes = new Set(group.map(({ from }) => `M${x(from)} ${TICK_STROKES[side]}`));
      return svg("path", { class: `ticks ${side}${strokes.size > 120 ? " dense" : ""}`, d: [...strokes].join("") });
    };
    const sides = Map.groupBy(spans.filter((span) => !span.to), ({ side = "across" }) => side);
    const bands = spans.filter((span) => span.to).map(({ from, to }) => `M${x(from)} 0H${x(to)}v100H${x(from)}z`);
    return [svg("path", { class: "band", d: bands.join("") }), [...sides].map(ticks)];
  }

  /** A long run has more turns than the lane has pixels, so neighbours are drawn as their mean. */
  #plot({ values, top }) {
    const size = Math.ceil(values.length / (LANE_WIDTH / 2));
    const highest = top || values.reduce((most, value) => Math.max(most, value), 0) || 1;
    const points = [];
    for (let start = 0; start < values.length; start += size) {
      const known = values.slice(start, start + size).filter((value) => value != null);
      if (!known.length) continue;
      const y = 100 - (96 * known.reduce((sum, value) => sum + value)) / known.length / highest;
      const end = Math.min(start + size + 1, values.length);
      points.push([LANE_WIDTH * this.#share(start + 1), y], [LANE_WIDTH * this.#share(end), y]);
    }
    if (!points.length) return [];
    const line = `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
    return [
      svg("path", { class: "area", d: `${line}V100H${points[0][0]}z` }),
      svg("path", { class: "line", d: line }),
    ];
  }
}
