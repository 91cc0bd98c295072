// The page: it shows the open question, and sends one answer at a time.

import { toolForm } from "./forms.js";
import { Pad } from "./pad.js";

const $ = (selector) => document.querySelector(selector);
const picture = (base64) => `data:image/png;base64,${base64}`;
const bytes = (text) => new TextEncoder().encode(text).length;
const number = (value) => value.toLocaleString("en-US");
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

const notesAreEdited = () => Boolean(page?.notes) && notes.value !== savedNotes(page);
// A text box keeps no carriage return, and notes that came with a fork may have some.
const savedNotes = (shown) => shown.notes.text.replace(/\r\n?/g, "\n");

function hasUnsavedText() {
  const typed = [handoff, ...document.querySelectorAll("#tools textarea")].some((box) => box.value);
  return !main.hidden && (typed || notesAreEdited());
}

// Edited notes are saved first. If they are refused, nothing else is done.
async function answer(calls, handoffText = null) {
  const sent = notes.value;
  const saving = notesAreEdited() && page.may_write ? [{ tool: page.notes.tool, arguments: { notes: sent } }] : [];
  if (!saving.length && !calls.length && handoffText === null) return false;
  const taken = await send("answer", { question: page.question, calls: [...saving, ...calls], handoff: handoffText });
  // A sculptor may have changed them since.
  if (taken && page.notes && notes.value === sent && notesAreEdited()) {
    notes.value = page.notes.text;
    showCounts();
  }
  return taken;
}

async function leave() {
  await answer([]);
  if (!hasUnsavedText() || confirm("What you have typed is not saved. Stop all the same?")) send("leave", {});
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
  showCounts();
}

function showWords({ told, refused, recalled }) {
  $("#told pre").textContent = told;
  $("#told div").replaceChildren(...recalled.map((each) => Object.assign(new Image(), { src: picture(each), alt: "An earlier screen" })));
  $("#told").hidden = !told && !recalled.length;
  $("#told").classList.toggle("bad", refused);
}

function showNotes(next, before) {
  $("#notebook").hidden = next.notebook === null;
  $("#notebook pre").textContent = next.notebook || "Nothing yet.";
  $("#notes").hidden = !next.notes;
  if (!next.notes) return;
  $("#notes p").textContent = next.notes.about;
  if (!before) notes.value = draft(notes) ?? next.notes.text;
  else if (notes.value === savedNotes(before)) notes.value = next.notes.text;
  else if (next.error && ![savedNotes(before), notes.value].includes(savedNotes(next))) mergeNotes(next, before);
  notes.readOnly = !next.may_write;
}

function mergeNotes(next, before) {
  const known = new Set([next, before].flatMap((shown) => savedNotes(shown).split("\n")));
  notes.value = [savedNotes(next), ...notes.value.split("\n").filter((line) => !known.has(line))].join("\n");
  complain(`${next.error} The notes were changed in another tab. Your new lines now follow them, unsaved.`);
}

function showHandoff(next, before) {
  const asked = next.due === "handoff";
  $("#last-handoff").hidden = !next.handoff;
  $("#last-handoff pre").textContent = next.handoff ?? "";
  $("#handoff").hidden = !asked;
  $("#handoff pre").textContent = next.next_handoff?.asks ?? "";
  if (!asked) handoff.value = "";
  else if (!before) handoff.value = draft(handoff) ?? "";
  if (asked && before?.due !== "handoff") handoff.focus();
}

function showCount(within, size, limit) {
  const count = $(`${within} .size`), over = limit !== null && size > limit;
  count.textContent = limit === null ? `${number(size)} bytes` : `${number(size)} of ${number(limit)} bytes`;
  count.classList.toggle("over", over);
}

// Notes and handoff may share a budget, so typing in one box changes the room in the other.
function showCounts() {
  const size = page.notes ? bytes(notes.value) : page.notes_bytes;
  const { in_turns, room = null, budget } = page.next_handoff ?? {};
  const left = room === null ? null : Math.max(0, room + page.notes_bytes - size);
  // Notes that give way leave a handoff more room than there is beside them.
  const beside = left === null ? null : Math.max(0, budget - size);
  $("#pushes-out").hidden = !(left > beside && bytes(handoff.value) > beside);
  showCount(page.notes ? "#notes" : "#notebook", size, page.notes_limit);
  showCount("#handoff", bytes(handoff.value), left);
  $("#give-up").hidden = left !== 0;
  $("#saved").textContent = notesAreEdited() ? "Your next press saves them too." : size ? "Saved" : "";
  $("#next-handoff").hidden = !page.next_handoff || page.due === "handoff";
  $("#next-handoff").textContent = `A handoff is due in ${in_turns} ${in_turns === 1 ? "turn" : "turns"}. ` +
    (left === null ? "It may be of any length." : `Beside these notes, it has room for ${number(beside)} bytes.`) +
    (left > beside ? " A longer one pushes out your oldest notes." : "");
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
$("#give-up").onclick = () => answer([], "");
$("#leave").onclick = leave;
addEventListener("input", showCounts);
addEventListener("beforeunload", (event) => { if (hasUnsavedText()) event.preventDefault(); });
// What was clicked would keep the focus, and take Enter and Space for itself.
addEventListener("click", (event) => { if (event.detail) event.target.closest("button, summary")?.blur(); });
addEventListener("submit", () => document.activeElement.blur());
addEventListener("hashchange", () => location.reload());
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});
send("page");
