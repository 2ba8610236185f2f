// An utterance's cells. Places in its text count code points, as the server's do.

/**
 * @typedef {object} Cell
 * @property {number} start
 * @property {number} end
 * @property {string} written "" if it is empty, or if the cell before it writes both (a number)
 * @property {string} mark
 * @property {string} spoken
 * @property {number} sureness
 * @property {string} state
 * @property {[string, number][]} candidates
 * @property {number} from where the piece of text that it belongs to starts
 * @property {number} to
 *
 * @typedef {object} Utterance
 * @property {number} id
 * @property {number} start
 * @property {number} end
 * @property {string} text
 * @property {string | null} label
 * @property {string | null} speaker
 * @property {boolean} confirmed
 * @property {number} revision
 * @property {string | null} suggestion
 * @property {{term: string, place: string, homes: string[]}[]} conflicts
 * @property {Cell[]} cells
 * @property {boolean} isBrief it came without its candidates
 */

const DOUBT = 0.7; // below it, about half of the characters are wrong
const WORTH_A_COLUMN = 0.03; // for a character that may be missing
const MARK = /^[\p{P}\s]$/u;

/** @param {string} text */
export const size = (text) => [...text].length;

/** @param {string} text */
export const isMarks = (text) => [...text].every((each) => MARK.test(each));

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
  const cells = sent.cells.map(
    (/** @type {any[]} */ [start, end, written, mark, spoken, sureness, state], index = 0) => {
      const candidates = sent.candidates?.[index] ?? [[spoken, sureness]];
      return { start, end, written, mark, spoken, sureness, state, candidates, from: 0, to: 0 };
    },
  );
  return withCells({ ...sent, isBrief: !sent.candidates }, cells);
}

/** What the operator sees of a pick until the server answers.
 * @param {Utterance} utterance @param {Cell} cell @param {string} text */
export function withPick(utterance, cell, text) {
  /** @type {[string, number][]} */
  const candidates = [[text, 1], ...cell.candidates.filter(([other]) => other !== text)];
  const picked = { ...cell, written: text, spoken: text, sureness: 1, state: "picked", candidates };
  const cells = utterance.cells.map((each) => (each === cell ? picked : { ...each }));
  return withCells(utterance, cells);
}

/** Likewise for typing.
 * @param {Utterance} utterance @param {number} from @param {number} to @param {string} text */
export function withText(utterance, from, to, text) {
  const letters = utterance.cells.flatMap((cell) =>
    [...(cell.written + cell.mark)].map((letter) => ({ letter, cell })),
  );
  const { start, end } = (letters[from] ?? letters.at(-1))?.cell ?? utterance;
  let cell = letters[from - 1]?.cell;
  const typed = [...text].map((letter, place, all) => {
    const isInWord = /^\w\w$/.test(all[place - 1] + letter);
    if (!cell || !(MARK.test(letter) || isInWord)) {
      const own = { written: "", mark: "", spoken: letter, sureness: 1, state: "typed" };
      cell = { start, end, ...own, candidates: [[letter, 1]], from: 0, to: 0 };
    }
    return { letter, cell };
  });
  letters.splice(from, to - from, ...typed);
  /** @type {Cell[]} */
  const cells = [];
  letters.forEach(({ letter, cell: own }, place) => {
    const isNew = !place || (own !== letters[place - 1].cell && !MARK.test(letter));
    if (isNew) cells.push({ ...own, written: letter, mark: "" });
    else {
      const last = cells[cells.length - 1];
      Object.assign(
        last,
        MARK.test(letter)
          ? { mark: last.mark + letter }
          : { written: last.written + last.mark + letter, mark: "" },
      );
    }
  });
  return withCells(utterance, cells);
}

/** @param {Utterance} utterance @param {Cell[]} cells @returns {Utterance} */
function withCells(utterance, cells) {
  let [place, from, to] = [0, 0, 0];
  for (const cell of cells) {
    if (cell.written) [from, to] = [place, place + size(cell.written)];
    [cell.from, cell.to] = cell.written || cell.spoken ? [from, to] : [place, place];
    place += size(cell.written + cell.mark);
  }
  return { ...utterance, cells, text: cells.map((cell) => cell.written + cell.mark).join("") };
}
