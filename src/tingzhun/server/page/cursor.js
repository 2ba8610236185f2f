// Where the operator is. It holds on to a cell, whatever happens to the text around it.

import { isDoubtful, isShown, middle, shared, size } from "./cells.js";

/** @import { Cell, Utterance } from "./cells.js" */
/** @import { Sheet } from "./sheet.js" */
/** @typedef {{id: number, time: number}} Hold a cell, and its time in case it is replaced */
/** @typedef {{line: Utterance, cell?: Cell, from: number, to: number, isSelection: boolean}} Place */

export class Cursor {
  /** @type {(() => void)[]} */ listeners = [];
  /** The other end of a selection. @type {Hold | null} */ anchor = null;
  /** Text is being typed at it, so only the operator may move it. */
  isPinned = false;
  moves = 0;
  #line = 0;
  /** At the end of the text, it holds the last cell. @type {Hold} */ #hold = { id: 0, time: 0 };
  #isAtEnd = false;

  /** @param {Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
  }

  /** @returns {Utterance | undefined} */
  get utterance() {
    const { id, time } = this.#hold;
    const last = this.sheet.byId.get(this.#line);
    if (last?.cells.some((cell) => cell.id === id)) return last;
    const isStillThere = last && last.start <= time && time <= last.end;
    const found = this.sheet.holding(id, time) ?? (isStillThere ? last : this.sheet.at(time));
    this.#line = found?.id ?? 0;
    return found;
  }

  /** Undefined at the end of the text. @returns {Cell | undefined} */
  get cell() {
    return this.#isAtEnd ? undefined : heldIn(this.utterance, this.#hold);
  }

  /** The piece of text under it, or the selection. */
  get span() {
    const end = size(this.utterance?.text ?? "");
    const { from, to } = this.cell ?? { from: end, to: end };
    if (!this.anchor) return { from, to };
    const other = heldIn(this.utterance, this.anchor) ?? { from: end, to: end };
    return { from: Math.min(from, other.from), to: Math.max(to, other.to) };
  }

  /** @returns {Place | undefined} */
  get place() {
    const { utterance: line, cell, span, anchor } = this;
    return line && { line, cell, ...span, isSelection: Boolean(anchor) };
  }

  /** @param {Utterance} utterance @param {Cell | null} [cell] null is the end */
  go(utterance, cell = utterance.cells.find(isShown), isSelecting = false) {
    const here = this.#isAtEnd ? { id: 0, time: Infinity } : this.#hold;
    const isInLine = isSelecting && utterance.id === this.utterance?.id;
    this.anchor = isInLine ? (this.anchor ?? here) : null;
    const held = cell ?? utterance.cells.findLast(isShown);
    this.#hold = { id: held?.id ?? 0, time: middle(held ?? utterance) };
    [this.#line, this.#isAtEnd] = [utterance.id, !cell];
    this.moves += 1;
    for (const listener of this.listeners) listener();
  }

  /** To where a line differs from what it was, or to the line if that is elsewhere.
   * @param {Utterance | undefined} before @param {Utterance} now */
  goToChange(before, now) {
    if (before && before.text !== now.text)
      this.goToPlace(shared([...before.text], [...now.text]), now);
    else if (now.id !== this.utterance?.id) this.go(now);
  }

  /** To the first piece of text from that place on.
   * @param {number} place */
  goToPlace(place, utterance = this.utterance) {
    const cell = utterance?.cells.find((each) => each.written && each.to > place);
    if (utterance) this.go(utterance, cell ?? null);
  }

  /** @param {number} step */
  move(step, isSelecting = false) {
    const { utterance, cell } = this;
    if (!utterance) return;
    const stops = [...utterance.cells.filter(isShown), null];
    const next = stops[stops.indexOf(cell ?? null) + step];
    const other = this.sheet.beside(utterance, step);
    if (next !== undefined) this.go(utterance, next, isSelecting);
    else if (other && !isSelecting) this.go(other, step < 0 ? null : undefined);
  }

  /** @param {number} step @returns {boolean} whether there was one */
  toDoubt(step) {
    const { utterance, cell } = this;
    for (let own = utterance; own; own = this.sheet.beside(own, step)) {
      const here = cell ? own.cells.indexOf(cell) : Infinity;
      const isAhead = (/** @type {number} */ index) =>
        own !== utterance || (index - here) * step > 0;
      const doubts = own.confirmed
        ? []
        : own.cells.filter((each, index) => isDoubtful(each) && isAhead(index));
      if (doubts.length) {
        this.go(own, doubts.at(step > 0 ? 0 : -1));
        return true;
      }
    }
    return false;
  }
}

/** Find the held cell, the next one if it has been deleted, or else the nearest in time.
 * @param {Utterance | undefined} line @param {Hold} hold @returns {Cell | undefined} */
function heldIn(line, { id, time }) {
  const cells = line?.cells ?? [];
  const index = cells.findIndex((cell) => cell.id === id);
  if (index >= 0) return cells.slice(index).find(isShown);
  if (time === Infinity) return undefined;
  const distance = (/** @type {Cell} */ cell) => Math.abs(middle(cell) - time);
  return cells.filter(isShown).sort((a, b) => distance(a) - distance(b))[0];
}
