// Where data comes from: the server, or the files of a static export.
"use strict";

const LIVE = document.documentElement.dataset.source === "server";
const POLL_MILLISECONDS = 700;

const dataUrl = (parts) => `data/${parts.map(encodeURIComponent).join("/")}`;

function load(...parts) {
  return LIVE ? loadFromServer(dataUrl(parts)) : loadFromFile(`${dataUrl(parts)}.js`);
}

/** Waits for a server that is away, so that whatever was under way goes on when it is back. */
async function reach(url) {
  while (true) {
    const response = await fetch(url).catch(() => null);
    const text = await response?.text().catch(() => null);
    document.getElementById("outage").hidden = text != null;
    if (text != null) return { response, text };
    await pause(POLL_MILLISECONDS);
  }
}

async function loadFromServer(url) {
  const { response, text } = await reach(url);
  if (response.ok) return JSON.parse(text);
  throw new Error(response.headers.get("Content-Type") === "application/json" ? JSON.parse(text).error : `The server could not answer ${url}.`);
}

// A page on disk may not fetch, so each file of an export is a script that calls this.
function deliver(json) {
  document.currentScript.delivered = JSON.parse(json);
}

function loadFromFile(url) {
  return new Promise((resolve, reject) => {
    const onload = () => resolve(script.delivered);
    const onerror = () => reject(new Error(`This export does not hold ${url}.`));
    const script = el("script", { src: url, onload, onerror });
    document.head.append(script);
    script.remove();
  });
}

/** Answers that are asked for once. A failure is not kept. */
class Cache {
  #answers = new Map();

  constructor(...prefix) {
    this.prefix = prefix;
  }

  get(...parts) {
    const name = parts.join("/");
    if (!this.#answers.has(name)) {
      const answer = load(...this.prefix, ...parts);
      answer.catch(() => this.#answers.delete(name));
      this.#answers.set(name, answer);
    }
    return this.#answers.get(name);
  }

  /** Fetches ahead. A failure is reported if the answer is ever needed. */
  warm(...parts) {
    this.get(...parts).catch(() => {});
  }

  forgetFrom(block) {
    for (const name of this.#answers.keys()) {
      if (Number(name.split("/").at(-1)) >= block) this.#answers.delete(name);
    }
  }
}

/** Calls `check` again and again, while the page is served, open and in sight. */
async function poll(signal, check, milliseconds = POLL_MILLISECONDS) {
  while (LIVE) {
    await pause(milliseconds);
    if (signal.aborted) return;
    if (!document.hidden) await check().catch(complain);
  }
}
