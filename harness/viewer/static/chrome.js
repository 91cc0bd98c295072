// What every page shares: the top bar, notices, dialogs, the theme and the keys.
"use strict";

const NOTICE_MILLISECONDS = 4000;
let noticeTimer;

function notify(text, tone = "") {
  const notice = document.getElementById("notice");
  Object.assign(notice, { textContent: text, className: tone, hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), NOTICE_MILLISECONDS);
}

function complain(error) {
  notify(error.message, "bad");
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    notify(`Copied: ${text}`);
  } catch {
    // A page that came over plain HTTP from another host has no clipboard.
    const field = el("input.wide", { readonly: true, value: text, "aria-label": "Text to copy" });
    openDialog("Copy this", field);
    field.select();
  }
}

function openDialog(title, ...content) {
  const dialog = el(
    "dialog",
    {
      "aria-label": title,
      onclose: () => dialog.remove(),
      onclick: (event) => event.target === dialog && dialog.close(),
    },
    el("header", el("h2", title), el("button", { onclick: () => dialog.close() }, "Close")),
    el("div.dialog-body", { tabindex: 0, autofocus: true }, content),
  );
  document.getElementById("page").append(dialog);
  dialog.showModal();
  return dialog;
}

// A browser may forbid storage. The theme then lasts as long as the page.
function storedTheme(theme) {
  try {
    return theme ? localStorage.setItem("theme", theme) : localStorage.getItem("theme");
  } catch {
    return null;
  }
}

function showTheme(theme) {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  document.documentElement.dataset.theme = theme ?? system;
}

function switchTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  storedTheme(theme);
  showTheme(theme);
}

/** The keys of the page in sight: each is {keys, help, action}. */
let shortcuts = [];

function showShortcuts() {
  const names = { ArrowLeft: "←", ArrowRight: "→", " ": "Space" };
  const rows = [...shortcuts, ...COMMON_SHORTCUTS].map(({ keys, help }) => [
    el("dt", keys.map((key) => el("kbd", names[key] ?? key))),
    el("dd", help),
  ]);
  openDialog("Keys", el("dl.facts", rows)).classList.add("small");
}

const COMMON_SHORTCUTS = [
  { keys: ["t"], help: "Light or dark", action: switchTheme },
  { keys: ["?"], help: "These keys", action: showShortcuts },
];

// Space presses a button that was reached by keyboard. After a click it still plays and pauses.
let focusedByPointer = false;

function pressKey(event) {
  const { target, key } = event;
  const typing = target.matches("select, input:not([type=range], [type=checkbox])");
  if (key === "Tab") focusedByPointer = false;
  const activating = key === " " && !focusedByPointer && target.matches("button, summary, input[type=checkbox]");
  if (typing && key === "Escape") target.blur();
  if (typing || activating || event.ctrlKey || event.metaKey || event.altKey) return;
  const shortcut = [...shortcuts, ...COMMON_SHORTCUTS].find(({ keys }) => keys.includes(key));
  if (!shortcut || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  shortcut.action(shortcut.keys.indexOf(key), event);
}

function topBar(title, ...details) {
  document.title = title ?? "Runs";
  const crumbs = title ? [el("a", { href: address("runs") }, "Runs"), el("span.faint", "/")] : [];
  return el(
    "header.top",
    el("nav", crumbs, el("h1", { title: document.title }, document.title)),
    el("div.details", details),
    el(
      "div.tools",
      iconButton("theme", "Light or dark (t)", switchTheme),
      el("button.square", { "aria-label": "Keys", title: "Keys (?)", onclick: showShortcuts }, "?"),
    ),
  );
}
