// Where the operator is. It is a place in the text and a time, so that it outlives any search.

import { isDoubtful, isShown, middle, size } from "./cells.js";

/** @import { Cell, Utterance } from "./cells.js" */
/** @import { Sheet } from "./sheet.js" */

export class Cursor {
  /** @type {(() => void)[]} */ listeners = [];
  /** The other end of a selection. @type {{from: number, to: number} | null} */ anchor = null;
  #id = 0;
  #place = 0;
  #time = 0;

  /** @param {Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
  }

  /** @returns {Utterance | undefined} */
  get utterance() {
    const found = this.sheet.byId.get(this.#id) ?? this.sheet.at(this.#time);
    this.#id = found?.id ?? 0;
    return found;
  }

  /** Undefined at the end of the text. @returns {Cell | undefined} */
  get cell() {
    const { cells = [], text = "" } = this.utterance ?? {};
    const distance = (/** @type {Cell} */ cell) =>
      1000 * Math.abs(cell.from - this.#place) + Math.min(Math.abs(middle(cell) - this.#time), 999);
    const stops = cells.filter(isShown);
    if (this.#time === Infinity && this.#place >= size(text)) return undefined;
    return stops.reduce((best, each) => (distance(each) < distance(best) ? each : best), stops[0]);
  }

  /** The piece of text under it, or the selection. */
  get span() {
    const end = size(this.utterance?.text ?? "");
    const { from, to } = this.cell ?? { from: end, to: end };
    return {
      from: Math.min(from, this.anchor?.from ?? from),
      to: Math.max(to, this.anchor?.to ?? to),
    };
  }

  /** @param {Utterance} utterance @param {Cell | null} [cell] null is the end */
  go(utterance, cell = utterance.cells.find(isShown), isSelecting = false) {
    this.anchor = isSelecting && utterance.id === this.#id ? (this.anchor ?? this.span) : null;
    [this.#id, this.#place] = [utterance.id, cell ? cell.from : size(utterance.text)];
    this.#time = cell ? middle(cell) : Infinity;
    for (const listener of this.listeners) listener();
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
