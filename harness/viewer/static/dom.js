// Building the page. Strings only ever become text nodes, so nothing in a run can become markup.
"use strict";

/** el("button.primary", {onclick}, "Play"). Null, false and empty children are left out. */
function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  const hasAttributes = rest[0]?.constructor === Object;
  for (const [name, value] of Object.entries(hasAttributes ? rest.shift() : {})) {
    // What a handler returns is dropped, since false would cancel the event.
    if (typeof value === "function") node[name] = (node.handlers ??= {})[name] = (event) => void value(event);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, rest);
}

function fill(node, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false && child !== "") fragment.append(child);
  }
  node.replaceChildren(fragment);
  return node;
}

/**
 * As `fill`, but nodes that are there already are changed in place, so that an update takes away no focus,
 * selection, scroll position or half-made click. A node with an id stands only for the one with that id.
 */
function patch(node, ...children) {
  const focused = document.activeElement;
  patchChildren(node, fill(document.createDocumentFragment(), children));
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
  return node;
}

function patchChildren(node, model) {
  const kind = (child) => `${child.nodeName} ${child.id || child.classList?.[0]}`;
  const spare = Map.groupBy([...node.childNodes].reverse(), kind);
  const children = [...model.childNodes].map((wanted) => {
    const old = spare.get(kind(wanted))?.pop();
    return old ? patchNode(old, wanted) : wanted;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = node.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else node.insertBefore(child, next);
  }
}

function patchNode(node, model) {
  if (node instanceof Text) {
    if (node.data !== model.data) node.data = model.data;
    return node;
  }
  for (const name of new Set([...node.getAttributeNames(), ...model.getAttributeNames()])) {
    const value = model.getAttribute(name);
    // Whether details are open is the reader's choice, and the security policy forbids a style attribute.
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (name === "style") node.style.cssText = model.style.cssText;
    else if (value == null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  if (node.type === "checkbox") node.checked = model.checked;
  for (const name of Object.keys({ ...node.handlers, ...model.handlers })) node[name] = model[name];
  node.handlers = model.handlers;
  patchChildren(node, model);
  return node;
}

/** Scrolls the panel that holds `node`, where scrollIntoView would move a narrow page too. */
function revealInPanel(node) {
  const panel = node?.closest(".scroll");
  if (!panel) return;
  const [inner, outer] = [node.getBoundingClientRect(), panel.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) panel.scrollTop += inner.top - outer.top - outer.height / 3;
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
}

const ICONS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3.5 2.5h3v11h-3zM9.5 2.5h3v11h-3z",
  back: "M3 3h2v10H3zM13 3v10L5.5 8z",
  forward: "M11 3h2v10h-2zM3 3v10l7.5-5z",
  theme: "M8 1a7 7 0 100 14A7 7 0 008 1zm0 1.5v11a5.5 5.5 0 010-11z",
};

function icon(name) {
  const path = svg("path", { d: ICONS[name], "fill-rule": "evenodd" });
  return svg("svg", { viewBox: "0 0 16 16", class: "icon", "aria-hidden": "true" }, path);
}

function iconButton(name, label, onclick) {
  return el("button.square", { "aria-label": label, title: label, onclick }, icon(name));
}

/** Buttons of which one is pressed. `options` maps each value to its label. */
function choice(label, options, chosen, onchoose) {
  const group = el("div.choice", { role: "group", "aria-label": label });
  group.buttons = Object.fromEntries(
    Object.entries(options).map(([value, text]) => [value, el("button", { onclick: () => group.choose(value) }, text)]),
  );
  const mark = (value) => {
    for (const [each, button] of Object.entries(group.buttons)) button.setAttribute("aria-pressed", each === value);
  };
  group.choose = (value) => {
    mark(value);
    onchoose(value);
  };
  mark(chosen);
  return fill(group, Object.values(group.buttons));
}

/** Runs `work` once at a time. Of the calls that come meanwhile, only the last is made. */
function latestOnly(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await work().catch(complain);
    }
    running = false;
  };
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
