// One reply of a pack, with all that led to it.

import { h } from "./dom.js";
import { t } from "./preferences.js";

/**
 * @typedef {object} Slot
 * @property {string} role
 * @property {string} text
 * @property {string} kind
 * @property {string[]} entities
 * @property {string | number | null} value
 *
 * @typedef {object} Asked
 * @property {string | null} type
 * @property {Slot[]} slots
 * @property {{subject: string, relation: string, object: string}[]} facts
 * @property {string | null} answer
 * @property {string | null} reason
 * @property {string | null} message
 * @property {string | null} example
 *
 * @typedef {object} Term
 * @property {string} text
 * @property {number} [confidence]
 * @property {{text: string, probability?: number}[]} alternatives
 *
 * @typedef {object} Reply
 * @property {string} text
 * @property {Asked[]} questions
 * @property {Term[]} terms
 * @property {string | null} graph
 * @property {object} context
 */

const MAX_FACTS = 5;

/** @param {Reply} reply */
export function replyCard({ text, questions, terms, graph }) {
  const drawing = graph && new DOMParser().parseFromString(graph, "image/svg+xml").documentElement;
  return h(
    "article",
    "reply",
    h("h2", "", text || "…"),
    ...questions.map(question),
    terms.length > 0 && h("dl", "", ...entry(t("术语", "Terms"), ...terms.map(term))),
    drawing &&
      h(
        "details",
        { open: true },
        h("summary", "", t("词图", "Word graph")),
        h("div", "graph", drawing),
      ),
  );
}

/** @param {Asked} asked */
function question({ type, slots, facts, answer, reason, message, example }) {
  const more = facts.length > MAX_FACTS && h("small", "", `+${facts.length - MAX_FACTS}`);
  const rows = facts.slice(0, MAX_FACTS).map((each) => Object.values(each).join(" · "));
  return h(
    "section",
    "asked",
    h("p", answer ? "answer" : "answer none", answer, message, reason && h("code", "", reason)),
    h(
      "dl",
      "",
      ...entry(t("类型", "Type"), type && tag(type), example && h("small", "", `≈ ${example}`)),
      ...entry(t("槽位", "Slots"), ...slots.map(slot)),
      ...entry(t("依据", "Facts"), ...rows.map((each) => tag(each)), more),
    ),
  );
}

/** @param {Slot} slot */
function slot({ role, text, entities, value }) {
  const meaning = String(value ?? entities.join(" / "));
  return tag(h("small", "", role), text, meaning !== text && meaning && `→ ${meaning}`);
}

/** @param {Term} term */
function term({ text, confidence, alternatives }) {
  /** @param {string} own @param {number} [share] */
  const rated = (own, share) =>
    share === undefined ? own : `${own} ${(100 * share).toFixed(share < 0.01 ? 1 : 0)}%`;
  const others = alternatives.map((each) => h("small", "", rated(each.text, each.probability)));
  return tag(rated(text, confidence), ...others);
}

/** @param {import("./dom.js").Child[]} children */
const tag = (...children) =>
  h("span", "tag", ...children.map((c) => (typeof c === "string" && c ? h("span", "", c) : c)));

/** @param {string} title @param {import("./dom.js").Child[]} children */
const entry = (title, ...children) =>
  children.some(Boolean) ? [h("dt", "", title), h("dd", "", ...children)] : [];
