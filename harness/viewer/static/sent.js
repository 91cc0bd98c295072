// What a model was sent, and what a sculptor did to the player's context.
"use strict";

function messageList(data, messages) {
  const part = ({ kind, text }) => {
    if (kind === "screenshot") return el("img", { src: data.frameUrl(text), alt: "Screenshot", "data-frame": text });
    return kind === "call" ? el("pre", text) : prose(text, kind === "thinking" ? ".thinking" : "");
  };
  return messages.map(({ role, parts }) => el("section.message", { "data-role": role }, el("h3", role), el("div", parts.map(part))));
}

/** A dialog that opens at once, and is filled when `build` has finished. */
async function showRebuilt(data, title, build) {
  const body = el("div.conversation", { "data-console": data.console }, el("p.faint", "Rebuilding it from the log…"));
  openDialog(title, body);
  await build(body).catch((error) => fill(body, callout("red", "It cannot be rebuilt", prose(error.message))));
}

function showSent(data, turn) {
  return showRebuilt(data, `What the model was sent at turn ${count(turn)}`, async (body) => {
    if (data.run.imported) {
      return fill(body, el("p", "This run was imported. Its log holds the replies but not the requests, so what the model was sent is not known."));
    }
    const [block] = data.place(turn);
    const { requests: all, windows } = await data.cache.get("requests", block);
    const requests = Object.entries(all).filter(([, request]) => request.turn === turn);
    const shown = el("div");
    const show = (number) => fill(shown, describeRequest(data, all[number], windows, ["requests", block, number]));
    const labels = requests.map(([number, { role }], at) => [number, `${at + 1}. ${role}`]);
    const [[first]] = requests;
    show(first);
    fill(body, requests.length > 1 && choice("Request", Object.fromEntries(labels), first, show), shown);
  });
}

function describeRequest(data, request, windows, bytesAt) {
  const window = windows[request.window];
  const messages = messageList(data, window.messages.slice(0, request.length));
  const schema = window.json_schema;
  const json = (value) => el("pre", JSON.stringify(value, null, 2));
  const download = { href: dataUrl(["runs", data.key, ...bytesAt]), download: `turn-${request.turn}-${request.role}.json` };
  const tools = window.tools.map((tool) => el("details", el("summary", tool.name), prose(tool.description), json(tool.parameters)));
  const fixed = (role, content) => el("section.message", { "data-role": role }, el("h3", role), el("div", content));
  return [
    el(
      "p.provenance",
      el(`span.badge.${window.verified ? "good" : "bad"}`, window.verified ? "matches the recorded hash" : "differs from the recorded hash"),
      el("span.faint", joined(window.model, counted(request.length, "message"), request.body)),
      LIVE && window.verified && el("a", download, "Download the exact bytes"),
      el("button", { onclick: () => messages.at(-1).scrollIntoView() }, "Go to the last message"),
    ),
    fixed("system", prose(window.system)),
    tools.length > 0 && fixed("tools", tools),
    schema && fixed("schema", json(schema)),
    messages,
  ];
}

function showIntervention(data, turn) {
  return showRebuilt(data, `The player's memory before and after the sculptor, at turn ${count(turn)}`, async (body) => {
    const { interventions } = await data.cache.get("requests", data.place(turn)[0]);
    const { before, after, diff } = interventions[turn];
    const context = ({ messages, handoff }) =>
      el("div", messages.length ? messageList(data, messages) : callout("violet", "The next window opens with", prose(handoff ?? "nothing but the notes")));
    fill(
      body,
      el("div.sides", el("h2", "Before"), el("h2", "After")),
      passage(before.notes === after.notes ? "Notes (unchanged)" : "Notes", diffTable(diff)),
      passage("Context", el("div.sides.contexts", context(before), context(after))),
    );
  });
}
