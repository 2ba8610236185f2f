// The lines that a search has found. Each is a link that plays from its word.

import { Refusal, call } from "./api.js";
import { slice } from "./cells.js";
import { clock, h } from "./dom.js";
import { speakerName, t } from "./preferences.js";

/**
 * @typedef {object} Hit
 * @property {number} recording
 * @property {string} name
 * @property {number} start
 * @property {string | null} speaker
 * @property {string} text
 * @property {[number, number][]} spans
 * @property {boolean} is_by_sound
 */

const LIMIT = 100;

/** Give nothing if the server cannot answer.
 * @param {string} words @returns {Promise<Hit[] | undefined>} */
export async function findHits(words) {
  try {
    return words.trim() ? await call("GET", "search", { words, limit: LIMIT }) : [];
  } catch (error) {
    // It refuses words that can find nothing, such as only punctuation.
    return error instanceof Refusal && error.status < 500 ? [] : undefined;
  }
}

/** @param {Hit[]} hits */
export const hitRows = (hits) => [
  ...hits.map(hitRow),
  hits.length === LIMIT &&
    h(
      "p",
      "hint",
      t(
        `只列出前 ${LIMIT} 条，多写一个词可缩小范围。`,
        `These are the first ${LIMIT}. Add a word for fewer.`,
      ),
    ),
];

/** @param {Hit} hit */
function hitRow({ recording, name, start, speaker, text, spans, is_by_sound: isBySound }) {
  let reached = 0;
  const parts = spans.flatMap(([from, to]) => {
    const [before, first] = [reached, Math.max(from, reached)];
    reached = Math.max(reached, to);
    return [slice(text, before, first), h("mark", "", slice(text, first, reached))];
  });
  const where = [name, clock(start), speaker && speakerName(speaker)].filter(Boolean).join(" · ");
  return h(
    "a",
    { className: "hit", href: `#/${recording}@${start}` },
    h("small", "", where, isBySound && h("span", "by-sound", t("读音相近", "Sounds alike"))),
    h("span", { lang: "zh-CN" }, ...parts, slice(text, reached)),
  );
}
