// Building the page. Text only ever becomes text nodes.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties] or just its classes
 * @param {Child[]} children
 */
export function h(tag, properties = "", ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  return fill(element, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
  return parent;
}

/** @param {string} label @param {() => unknown} action */
export function button(label, action, className = "", title = "") {
  return h("button", { type: "button", className, title, onclick: () => action() }, label);
}

/** A button on which a double click counts once.
 * @param {string} label @param {() => unknown} action */
export function singleButton(label, action, className = "") {
  const own = button(label, action, className);
  own.onclick = ({ detail }) => detail < 2 && action();
  return own;
}

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  return h("label", "field", h("span", "", label), control);
}

/**
 * @param {string[][]} options pairs of a value and its label
 * @param {string} value
 * @param {(value: string) => unknown} [changed]
 */
export function choice(options, value, changed) {
  const all = options.map(([own, label]) => h("option", { value: own }, label ?? own));
  const select = h("select", { onchange: () => changed?.(select.value) }, ...all);
  select.value = options.some(([own]) => own === value) ? value : options[0][0];
  return select;
}

/** @param {string} title @param {Child[]} children */
export function dialog(title, ...children) {
  const close = button("✕", () => box.close(), "quiet close");
  close.ariaLabel = document.documentElement.lang === "en" ? "Close" : "关闭";
  const body = h("div", "body", ...children);
  const box = h("dialog", { ariaLabel: title }, h("h2", "", title), body, close);
  box.addEventListener("close", () => box.remove());
  document.body.append(box);
  box.showModal();
  return box;
}

/** @param {string} message @param {HTMLElement} [action] */
export function toast(message, action) {
  const note = h("div", { className: "toast", onclick: () => note.remove() }, message, action);
  for (const old of document.querySelectorAll(".toast"))
    if (!action && old.textContent === message) old.remove();
  // A modal dialog would cover it.
  (document.querySelector("dialog[open] .body") ?? document.getElementById("toasts"))?.append(note);
  setTimeout(() => note.remove(), 7000);
}

/** An input method's own digits, arrows and Enter. Safari sends the last after it has ended.
 * @param {KeyboardEvent} event */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** @param {HTMLElement} input @param {(event: KeyboardEvent) => unknown} action */
export function onEnter(input, action) {
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || isComposing(event)) return;
    event.preventDefault();
    action(event);
  });
}

/** @param {number} seconds */
export function clock(seconds) {
  const text = new Date(Math.min(seconds, 86399) * 1000).toISOString();
  return text.slice(seconds < 3600 ? 14 : 11, 19);
}

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
