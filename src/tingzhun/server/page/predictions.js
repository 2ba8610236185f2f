// What the operator sees of an edit until the server has answered. The server has the last word.

import { TOKEN, lineIn, size, slice, spelledOut, withCells } from "./cells.js";

/** @import { Cell, Stretch, Utterance } from "./cells.js" */
/** @import { Edit } from "./outbox.js" */
/** @import { Sheet } from "./sheet.js" */
/** @typedef {{stretches: Stretch[], lines: Utterance[]}} Prediction the lines take their place */

export const newCellId = () => Math.floor(Math.random() * 2 ** 40) + 1;

/** @param {Sheet} sheet @param {Edit} edit @param {Utterance} [seen] @returns {Prediction} */
export function predicted(sheet, edit, seen) {
  const { operation, old, text } = edit;
  /** @param {Utterance[]} lines @param {(line: Utterance) => Utterance} change */
  const each = (lines, change) => ({ stretches: lines, lines: lines.map(change) });
  if (operation === "replace_all")
    return each(
      sheet.ordered.filter((line) => placesOf(old, line, edit.script).length),
      (line) =>
        placesOf(old, line, edit.script).reduceRight(
          (own, place) => withText(own, place, place + size(old), text),
          line,
        ),
    );
  if (operation === "name_speaker")
    return each(
      sheet.ordered.filter((line) => line.label === old),
      (line) => withSpeaker(line, text),
    );
  if (operation === "fill") {
    const gap = emptyLine(-edit.first_id, edit.at, edit.to);
    return { stretches: [gap], lines: text ? [withText(gap, 0, 0, text, edit.first_id)] : [] };
  }
  if (!seen) return { stretches: [], lines: [] };
  if (operation === "split") return { stretches: [seen], lines: halves(seen, edit.start) };
  const next = operation === "merge" && sheet.nextInChannel(seen);
  if (next) return { stretches: [merged(seen, next), next], lines: [merged(seen, next)] };
  return each([seen], (line) => edited(line, edit));
}

/** Find the line that an edit was made in, unless that has changed since.
 * @param {Sheet} sheet @param {Edit} edit */
export function seenBy(sheet, { utterance, seen, seen_cells: cells = [], seen_start: start = 0 }) {
  const lengths = new Map(cells);
  const line = sheet.holding(cells[0]?.[0], start) ?? sheet.byId.get(utterance);
  const shown = line && spelledOut(line, (cell) => lengths.get(cell.id) > size(cell.mark));
  return shown?.text === seen ? shown : undefined;
}

/** @param {string} sought @param {Utterance} line @param {string} script */
export function placesOf(sought, line, script) {
  let place = -size(sought);
  const before = sought ? lineIn(line, script).split(sought).slice(0, -1) : [];
  return before.map((part) => (place += size(sought + part)));
}

/** @param {Utterance} line @param {Edit} edit @returns {Utterance} */
function edited(line, edit) {
  switch (edit.operation) {
    case "pick":
      return withPick(line, edit.cell, edit.text);
    case "replace":
      return withText(line, edit.start, edit.stop, edit.text, edit.first_id);
    case "confirm":
      return { ...line, confirmed: true, differences: [] };
    case "speaker":
      return withSpeaker(line, edit.text);
    case "accept":
      return line.differences.reduceRight(
        (own, [from, to, text]) => withText(own, from, to, text, newCellId(), "changed"),
        { ...line, differences: /** @type {Utterance["differences"]} */ ([]) },
      );
    default:
      return line;
  }
}

/** @param {Utterance} line @param {string} name */
const withSpeaker = (line, name) => ({ ...line, speaker: name || null, label: name || null });

/** @param {Utterance} line @param {number} id @param {string} text */
function withPick(line, id, text) {
  /** @param {Cell} cell @returns {Cell} */
  const picked = (cell) => ({
    ...cell,
    ...{ written: text, traditional: "", spoken: text, sureness: 1, state: "picked" },
    candidates: [[text, 1], ...cell.candidates.filter(([other]) => other !== text)],
  });
  return withCells(
    line,
    line.cells.map((cell) => (cell.id === id ? picked(cell) : cell)),
  );
}

/** Type over a span. Each new cell gets the id that the server will give it.
 * @param {Utterance} line @param {number} from @param {number} to @param {string} text */
function withText(line, from, to, text, firstId = newCellId(), state = "typed") {
  const head = line.cells.filter((cell) => (cell.spoken ? cell.to <= from : cell.from < from));
  const tail = line.cells.filter((cell) => (cell.spoken ? cell.from >= to : cell.from > to));
  const before = head.findLast((cell) => cell.spoken);
  const after = tail.find((cell) => cell.spoken);
  const first = before?.to ?? 0;
  // With the signs on each side, and what is left of a word or number that the span cuts.
  const between = slice(line.text, first, from) + text + slice(line.text, to, after?.from);
  const tokens = [...between.matchAll(TOKEN)];
  const start = Math.min(before?.end ?? line.start, after?.start ?? line.end);
  const step = ((after?.start ?? line.end) - start) / tokens.length;
  /** @type {Cell[]} */
  const typed = tokens.map(({ 0: written, index }, number) => ({
    id: firstId + size(between.slice(0, index)) - (from - first),
    ...{ start: start + number * step, end: start + (number + 1) * step },
    ...{ lead: "", written, spoken: written, sureness: 1, state, from: 0, to: 0 },
    mark: between.slice(index + written.length, tokens[number + 1]?.index),
    candidates: [[written, 1]],
  }));
  const signs = between.slice(0, tokens[0]?.index);
  const leading = before ? undefined : (typed[0] ?? after);
  const cells = [...head, ...typed, ...tail].map((cell) => ({
    ...cell,
    lead: cell === leading ? signs : cell === after ? "" : cell.lead,
    mark: cell === before ? signs : cell.spoken || !isAmong(cell, first, after) ? cell.mark : "",
  }));
  return withCells(line, cells);
}

/** Whether an empty cell stands among the signs that are written anew.
 * @param {Cell} cell @param {number} first @param {Cell | undefined} after */
const isAmong = (cell, first, after) =>
  first <= cell.from && cell.from <= (after?.from ?? Infinity);

/** @param {Utterance} line @param {number} place */
function halves(line, place) {
  const index = line.cells.findIndex((cell) => cell.written && cell.from >= place);
  const { id, start } = line.cells[index];
  return [
    withCells({ ...line, end: start }, line.cells.slice(0, index)),
    withCells({ ...line, id: -id, start }, line.cells.slice(index)),
  ];
}

/** @param {Utterance} first @param {Utterance} second */
function merged(first, second) {
  const end = second.end;
  const revision = Math.min(first.revision, second.revision);
  const confirmed = first.confirmed && second.confirmed;
  return withCells({ ...first, end, revision, confirmed }, [...first.cells, ...second.cells]);
}

/** @param {number} id @param {number} start @param {number} end @returns {Utterance} */
function emptyLine(id, start, end) {
  const nothing = { channel: null, label: null, speaker: null, confirmed: false, isBrief: false };
  return {
    id,
    start,
    end,
    ...nothing,
    text: "",
    revision: 0,
    differences: [],
    conflicts: [],
    cells: [],
  };
}
