// An utterance's cells. Places in its text count code points, as the server's do.

/**
 * @typedef {object} Cell
 * @property {number} id it outlasts searches, picks, splits and merges
 * @property {number} start
 * @property {number} end
 * @property {string} lead signs before it, at the start of the text
 * @property {string} written "" if it is empty, or if the cell before it writes both (a number)
 * @property {string} [traditional] how `written` is in that script
 * @property {string} mark
 * @property {string} spoken
 * @property {number} sureness
 * @property {string} state
 * @property {[string, number][]} candidates
 * @property {number} from where the piece of text that it belongs to starts
 * @property {number} to
 *
 * @typedef {{id: number, start: number, end: number, channel: string | null}} Stretch
 *
 * @typedef {object} Utterance
 * @property {number} id below 0 until the server has given it one
 * @property {string | null} channel
 * @property {number} start
 * @property {number} end
 * @property {string} text
 * @property {string | null} label
 * @property {string | null} speaker
 * @property {boolean} confirmed
 * @property {number} revision
 * @property {[number, number, string][]} differences spans of the text, each with what is suggested
 * @property {{term: string, place: string, homes: string[]}[]} conflicts
 * @property {Cell[]} cells
 * @property {boolean} isBrief it came without its candidates
 */

const DOUBT = 0.7; // below it, about half of the characters are wrong
const WORTH_A_COLUMN = 0.03; // for a character that may be missing
const LEAD = /^(?:(?![-$¥]\d)[^\p{sc=Han}\p{sc=Latin}\p{Nd}])*/u;
export const TOKEN = /\p{sc=Han}|[\p{sc=Latin}\p{Nd}]+(?:[.:'&/-][\p{sc=Latin}\p{Nd}]+)*%?/gu;

/** @param {string} text */
export const size = (text) => [...text].length;

/** @param {string} text @param {number} from @param {number} [to] */
export const slice = (text, from, to) => [...text].slice(from, to).join("");

/** @param {Cell} cell */
export const textOf = (cell) => cell.lead + cell.written + cell.mark;

/** Its text in a script, which is as long as `textOf` gives it.
 * @param {Cell} cell @param {string} script */
export const textIn = ({ lead, written, traditional, mark }, script) =>
  lead + ((script === "traditional" && traditional) || written) + mark;

/** @param {Utterance} line @param {string} script */
export const lineIn = (line, script) =>
  script === "traditional" ? line.cells.map((cell) => textIn(cell, script)).join("") : line.text;

/** @param {{start: number, end: number}} span */
export const middle = (span) => (span.start + span.end) / 2;

/** @param {Cell} cell */
export const isDoubtful = (cell) => cell.sureness < DOUBT;

/** Whether the cursor stops at it.
 * @param {Cell} cell */
export const isShown = (cell) =>
  Boolean(cell.written || cell.spoken) ||
  cell.state === "picked" ||
  cell.sureness < 1 - WORTH_A_COLUMN;

/** @param {any} sent @returns {Utterance} */
export function parseUtterance(sent) {
  const letters = [...sent.traditional];
  const cells = sent.cells.map(
    (/** @type {any[]} */ [start, end, text, mark, spoken, sureness, state], index = 0) => {
      const [id, lead] = [sent.cell_ids[index], text.match(LEAD)[0]];
      const candidates = sent.candidates?.[index] ?? [[spoken, sureness]];
      const written = text.slice(lead.length);
      const traditional = letters
        .splice(0, size(text + mark))
        .slice(size(lead), size(text))
        .join("");
      return {
        id,
        start,
        end,
        lead,
        written,
        traditional,
        mark,
        spoken,
        sureness,
        state,
        candidates,
      };
    },
  );
  return withCells({ ...sent, isBrief: !sent.candidates }, cells);
}

/** Write column by column, as it is said, each number with a later column that is `chosen`.
 * @param {Utterance} utterance @param {(cell: Cell) => boolean} chosen */
export function spelledOut(utterance, chosen) {
  const inner = utterance.cells.filter((cell) => cell.spoken && !cell.written && chosen(cell));
  const starts = new Set(inner.map((cell) => cell.from));
  const spelled = (/** @type {Cell} */ cell) =>
    starts.has(cell.from) ? { ...cell, written: cell.spoken, traditional: "" } : cell;
  return starts.size ? withCells(utterance, utterance.cells.map(spelled)) : utterance;
}

/** @param {Utterance} utterance @param {Cell[]} cells @returns {Utterance} */
export function withCells(utterance, cells) {
  let [place, from, to] = [0, 0, 0];
  const placed = cells.map((cell) => {
    const start = place + size(cell.lead);
    if (cell.written) [from, to] = [start, start + size(cell.written)];
    place += size(textOf(cell));
    return cell.written || cell.spoken
      ? { ...cell, from, to }
      : { ...cell, from: start, to: start };
  });
  const text = cells.map(textOf).join("");
  return { ...utterance, cells: placed, text, differences: carriedTo(text, utterance) };
}

/** Count the characters that two texts share at their starts.
 * @param {string[]} one @param {string[]} other */
export function shared(one, other) {
  const count = one.findIndex((letter, place) => letter !== other[place]);
  return count < 0 ? one.length : count;
}

/** Keep the suggested differences that lie before or after all that has changed.
 * @param {string} text @param {Utterance} old @returns {Utterance["differences"]} */
function carriedTo(text, old) {
  if (text === old.text || !old.differences.length) return old.differences;
  const [before, after] = [[...old.text], [...text]];
  const first = shared(before, after);
  const last = before.length - shared(before.slice(first).reverse(), after.slice(first).reverse());
  const shift = after.length - before.length;
  return old.differences
    .filter(([from, to]) => to <= first || last <= from)
    .map(([from, to, own]) => (to <= first ? [from, to, own] : [from + shift, to + shift, own]));
}
