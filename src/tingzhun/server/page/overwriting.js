// Which characters a typed text takes the place of. It overwrites, as most errors are homophones.

import { TOKEN, size, spelledOut } from "./cells.js";

/** @import { Cell, Utterance } from "./cells.js" */
/** @import { Place } from "./cursor.js" */
/** @typedef {{line: Utterance, from: number, to: number}} Target */

const isHan = (text = "") => /^\p{Script=Han}$/u.test(text);
const isSign = (text = "x") => !text.match(TOKEN);

/** @param {Place} place @param {string} text @param {string | null} box @returns {Target} */
export function targetOf({ line, cell, from, to, isSelection }, text, box) {
  if (box === "insert") return { line, from, to: from };
  if (isSelection || (box && !isHan(text))) return { line, from, to };
  const letters = [...line.text];
  if (isSign(text)) {
    let first = from; // a mark takes the place of the one before the cursor
    while (/[，。？！、；：,.]/.test(text) && /[，。？！、；： ]/.test(letters[first - 1]))
      first -= 1;
    return { line, from: first, to: from };
  }
  if (!cell?.spoken) return { line, from, to };
  const target = overColumns(line, coveredColumns(line, cell, text.match(TOKEN) ?? []));
  const shown = [...target.line.text];
  while (isSign([...text].at(-1)) && isSign(shown[target.to])) target.to += 1;
  return target;
}

/** Whether two targets cover the same cells, with no pick of someone else's in between.
 * @param {Target} one @param {Target} other */
export const isSameTarget = (one, other) => String(identity(one)) === String(identity(other));

/** @param {Target} target */
function identity({ line, from, to }) {
  const written = line.cells.filter((cell) => cell.written);
  const own = written.filter((cell) => from < cell.to && cell.from < Math.max(to, from + 1));
  return (own.length ? own : written.slice(-1)).map(
    (cell) => `${cell.id} ${cell.state === "picked" && cell.spoken}`,
  );
}

/** Give each Chinese character one column, and digits or a word a whole number.
 * @param {Utterance} line @param {Cell} first @param {string[]} tokens */
function coveredColumns(line, first, tokens) {
  const columns = line.cells.filter((cell) => cell.spoken);
  const start = columns.findIndex((cell) =>
    isHan(tokens[0]) ? cell === first : cell.from === first.from,
  );
  let stop = start;
  for (let index = 0; index < tokens.length && stop < columns.length; index += 1) {
    const column = columns[stop++];
    if (!isHan(tokens[index])) while (columns[stop] && !columns[stop].written) stop += 1;
    else {
      // A Latin word may stand for as many syllables as it has letters.
      const last = index + size(column.spoken) - 1;
      const goesOn = () => isHan(tokens[index + 1]) && tokens[index + 1] !== columns[stop]?.spoken;
      while (index < last && goesOn()) index += 1;
    }
  }
  return columns.slice(start, stop);
}

/** A number that the columns cover only in part is shown as it is said.
 * @param {Utterance} whole @param {Cell[]} columns @returns {Target} */
function overColumns(whole, columns) {
  const starts = new Set(columns.map((cell) => cell.from));
  const cut = whole.cells.filter((c) => c.spoken && starts.has(c.from) && !columns.includes(c));
  const line = spelledOut(whole, (cell) => cut.some((each) => each.from === cell.from));
  const own = columns.map((cell) => line.cells[whole.cells.indexOf(cell)]);
  return { line, from: own[0].from, to: own[own.length - 1].to };
}
