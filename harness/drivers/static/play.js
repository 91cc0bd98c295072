// The page: it shows the open question, and sends one answer at a time.

import { toolForm } from "./forms.js";
import { Pad } from "./pad.js";

const $ = (selector) => document.querySelector(selector);
const picture = (base64) => `data:image/png;base64,${base64}`;
const token = location.hash.slice(1);
const FAREWELLS = {
  end: "The run has ended. The terminal says how.",
  left: "The run is kept. The terminal says how to go on.",
};

const main = $("main"), notes = $("#notes textarea"), handoff = $("#handoff textarea");
const pad = new Pad($("#pad"), (buttons) => answer([{ tool: page.press, arguments: { buttons } }]));
let page;

function complain(text) {
  $("#notice").textContent = text ?? "";
  $("#notice").hidden = !text;
}

// Resolves to whether it was taken. What is sent while the game runs is dropped, since it answers no screen.
async function send(path, body) {
  if (page && main.ariaBusy === "true") return false;
  main.ariaBusy = "true";
  try {
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const next = await (await fetch(path, { headers: { "X-Token": token }, ...post })).json();
    complain(next.error);
    if (next.due) show(next);
    return !next.error && !next.refused;
  } catch {
    complain("The harness does not answer. Every turn is kept: `harness resume` goes on.");
    return false;
  } finally {
    main.ariaBusy = "false";
  }
}

function answer(calls, text = "") {
  const edited = page.notes && notes.value !== page.notes.text;
  const saving = edited ? [{ tool: page.notes.tool, arguments: { notes: notes.value } }] : [];
  if (!saving.length && !calls.length && !text) return false;
  return send("answer", { question: page.question, calls: [...saving, ...calls], handoff: text });
}

function show(next) {
  const before = page;
  page = next;
  main.hidden = next.due in FAREWELLS;
  $("#farewell").hidden = !main.hidden;
  if (main.hidden) {
    $("#farewell").textContent = FAREWELLS[next.due];
    $("#pad").disabled = true;
    return;
  }
  $("#screen").src = picture(next.screenshot);
  $("#system").textContent = next.system;
  $("#goal").hidden = !next.goal;
  $("#goal p").textContent = next.goal;
  pad.show(next);
  if (!before) $("#tools").append(...next.tools.map((tool) => toolForm(tool, (call) => answer([call]), complain)));
  showWords(next);
  showNotes(next, before);
  showHandoff(next, before);
}

function showWords({ due, told, refused, recalled }) {
  const asked = due === "handoff";
  $("#handoff pre").textContent = asked ? told : "";
  $("#told pre").textContent = asked ? "" : told;
  $("#told div").replaceChildren(...recalled.map((each) => Object.assign(new Image(), { src: picture(each), alt: "An earlier screen" })));
  $("#told").hidden = (asked || !told) && !recalled.length;
  $("#told").classList.toggle("bad", refused);
}

function showNotes(next, before) {
  $("#notebook").hidden = next.notebook === null;
  $("#notebook pre").textContent = next.notebook || "Nothing yet.";
  $("#notes").hidden = !next.notes;
  if (!next.notes) return;
  $("#notes p").textContent = next.notes.about;
  if (!before) notes.value = draft(notes) ?? next.notes.text;
  else if (notes.value === before.notes.text) notes.value = next.notes.text;
  // A refused page stays to be shortened, but must not outlive its window.
  else if (next.opens_window && next.question !== before.question) notes.value = next.notes.text;
}

function showHandoff(next, before) {
  const asked = next.due === "handoff";
  $("#last-handoff").hidden = !next.handoff;
  $("#last-handoff pre").textContent = next.handoff ?? "";
  $("#handoff").hidden = !asked;
  if (!asked) handoff.value = "";
  else if (!before) handoff.value = draft(handoff) ?? "";
  if (asked && before?.due !== "handoff") handoff.focus();
}

// What was being typed survives a reload.
const draftKey = (box) => `${token} ${page.question} ${box.ariaLabel}`;
const draft = (box) => sessionStorage.getItem(draftKey(box));
addEventListener("pagehide", () => {
  sessionStorage.clear();
  if (page) for (const box of [notes, handoff]) sessionStorage.setItem(draftKey(box), box.value);
});

$("#notes").onsubmit = (event) => { event.preventDefault(); answer([]); };
$("#handoff").onsubmit = (event) => { event.preventDefault(); answer([], handoff.value); };
$("#leave").onclick = () => send("leave", {});
addEventListener("submit", () => document.activeElement.blur());
addEventListener("hashchange", () => location.reload());
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});
send("page");
