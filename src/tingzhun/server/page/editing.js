// The operator's edits: stored, shown at once, and then sent. No key waits for the server.

import { middle, size, spelledOut, textOf } from "./cells.js";
import { toast } from "./dom.js";
import { announceWords } from "./learned.js";
import { AUTHOR, newKey, outbox } from "./outbox.js";
import { newCellId, predicted, seenBy } from "./predictions.js";
import { script, t } from "./preferences.js";

/** @import { Cell, Utterance } from "./cells.js" */
/** @import { Cursor } from "./cursor.js" */
/** @import { Edit } from "./outbox.js" */
/** @import { Prediction } from "./predictions.js" */
/** @import { Sheet } from "./sheet.js" */
/**
 * An edit that can be undone or redone, with the lines that this would show.
 * One from before the page was loaded has no key and no lines.
 * @typedef {Prediction & {key?: string, movedBy?: string}} Step
 */

export class Editing {
  /** @type {Record<string, Step[]>} */ #steps = { undo: [], redo: [] };

  /** @param {Sheet} sheet @param {Cursor} cursor */
  constructor(sheet, cursor) {
    this.sheet = sheet;
    this.cursor = cursor;
  }

  /** Show the recording's edits that are waiting, and follow their answers. */
  start() {
    const { sheet } = this;
    const adopted = (/** @type {Edit} */ edit) =>
      void this.#show(edit, predicted(sheet, edit, seenBy(sheet, edit)));
    const view = {
      recording: sheet.recording.id,
      since: () => sheet.stamp,
      adopted,
      settled: this.#settled.bind(this),
    };
    outbox.view = view;
    sheet.signal.addEventListener("abort", () => outbox.view === view && (outbox.view = undefined));
    for (const { edit } of this.#waiting()) if (edit) adopted(edit);
  }

  /** @param {Utterance} utterance @param {Cell} cell @param {string} text */
  pick(utterance, cell, text) {
    const line = spelledOut(utterance, (each) => cell.spoken !== "" && each.from === cell.from);
    const { from: start, to: stop } = line.cells[utterance.cells.indexOf(cell)];
    this.send({ operation: "pick", cell: cell.id, at: middle(cell), start, stop, text }, line);
  }

  /** Type over a span, and put the cursor after the text.
   * @param {Utterance} utterance @param {number} start @param {number} stop @param {string} text */
  replace(utterance, start, stop, text) {
    this.send({ operation: "replace", start, stop, text, first_id: newCellId() }, utterance);
    this.cursor.goToPlace(start + size(text), this.sheet.byId.get(utterance.id));
  }

  /** Add a line in a gap. Without a text, the gap is recognised.
   * @param {number} start @param {number} end @param {string} [text] */
  fill(start, end, text) {
    const edit = { operation: "fill", at: start, to: end, text, first_id: newCellId() };
    const answer = this.send(edit);
    const typed = this.sheet.byId.get(-edit.first_id);
    if (typed) this.cursor.go(typed);
    else this.#turnTo(answer);
  }

  /** @param {"undo" | "redo"} operation */
  step(operation) {
    const { sheet, cursor } = this;
    const step = this.#steps[operation].at(-1);
    // It would happen unseen, and as often as the key was pressed in vain.
    if (!step?.key && (outbox.obstacle || !sheet.isConnected))
      return toast(t("更早的修改要连上服务器才能撤销或重做", "Earlier steps need the server"));
    const restored = step?.lines[0];
    const answer = this.send({ operation, target: step?.key });
    // The step now has the lines that were shown until then.
    if (restored) cursor.goToChange(step.lines[0], restored);
    else this.#turnTo(answer);
  }

  /** @param {Edit} fields @param {Utterance} [seen] @returns {Promise<any>} the answer */
  send(fields, seen) {
    const key = newKey();
    // Candidates are simplified, whatever is shown.
    const own = { key, author: AUTHOR, ...(fields.operation !== "pick" && { script: script() }) };
    const edit = { ...fields, ...(seen && seenFields(seen)), ...own };
    const prediction = predicted(this.sheet, edit, seen);
    const mine = prediction.lines[0]?.text;
    const answer = outbox.add({ key, recording: this.sheet.recording.id, edit, mine });
    this.#show(edit, prediction);
    return answer;
  }

  /** @param {Edit} edit @param {Prediction} prediction */
  #show({ operation, key, author }, { stretches, lines }) {
    const steps = author === AUTHOR ? this.#steps : { undo: [], redo: [] };
    if (operation !== "undo" && operation !== "redo") {
      steps.undo.push({ key, stretches, lines: this.sheet.show(stretches, lines) });
      steps.redo = [];
      return;
    }
    const [from, to] = operation === "undo" ? [steps.undo, steps.redo] : [steps.redo, steps.undo];
    const step = from.pop() ?? { stretches: [], lines: [] };
    to.push(
      Object.assign(step, { movedBy: key, lines: this.sheet.show(step.stretches, step.lines) }),
    );
  }

  /** @param {Edit} edit @param {any} answer */
  #settled({ key, operation }, answer) {
    if (answer) this.sheet.take(answer);
    announceWords(answer?.learned);
    if (answer === undefined)
      for (const [name, steps] of Object.entries(this.#steps))
        this.#steps[name] = steps.filter((step) => step.key !== key && step.movedBy !== key);
    if (operation in this.#steps && answer?.edited?.length === 0)
      toast(t("那一步之后别处又改过，保持不变", "That was edited elsewhere since, and stays"));
    if (!this.#waiting().length) this.sheet.release();
  }

  #waiting() {
    return outbox.entries.filter(({ recording }) => recording === this.sheet.recording.id);
  }

  /** Go to what the server has changed, unless the operator has gone on meanwhile.
   * @param {Promise<any>} answer */
  async #turnTo(answer) {
    const { cursor, sheet } = this;
    const { moves } = cursor;
    const line = sheet.byId.get((await answer)?.edited?.[0]);
    const isFree = cursor.moves === moves && !cursor.isPinned;
    if (line && isFree && line !== cursor.utterance) cursor.go(line);
  }
}

/** @param {Utterance} utterance */
function seenFields({ id, revision, text, start, end, cells }) {
  const lengths = cells.map((cell) => [cell.id, size(textOf(cell))]).filter(([, own]) => own);
  const times = { seen_start: start, seen_end: end };
  return { utterance: id, revision, seen: text, ...times, seen_cells: lengths };
}
