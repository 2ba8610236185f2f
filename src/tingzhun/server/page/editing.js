// The operator's edits: shown at once, then sent.

import { parseUtterance, middle, size, withPick, withText } from "./cells.js";
import { button, dialog, h, toast } from "./dom.js";
import { Outbox } from "./outbox.js";
import { t } from "./preferences.js";

/** @import { Refusal } from "./api.js" */
/** @import { Cell, Utterance } from "./cells.js" */
/** @import { Entry } from "./outbox.js" */
/** @import { Sheet } from "./sheet.js" */

export class Editing {
  /** An edit whose result only the server knows. Later keys wait for it. @type {Promise<void> | null} */
  awaited = null;
  /** Told of the utterances that an undo or the like has changed. @type {(id: number) => void} */
  landed = () => {};

  /** @param {Sheet} sheet @param {() => void} changed */
  constructor(sheet, changed) {
    this.sheet = sheet;
    const settled = (/** @type {Entry} */ { edit }, /** @type {any} */ changes) => {
      if (changes) sheet.take(changes);
      if (edit.utterance) sheet.release([edit.utterance]);
      const first = changes?.utterances[0];
      if (first && ["undo", "redo", "fill"].includes(edit.operation)) this.landed(first.id);
    };
    const refused = this.#refused.bind(this);
    this.outbox = new Outbox(sheet.recording.id, { settled, refused, changed }, sheet.signal);
    sheet.isHeld = (id) => this.outbox.about(id).length > 0;
  }

  /** @param {Utterance} utterance @param {Cell} cell @param {string} text */
  pick(utterance, cell, text) {
    const edit = { operation: "pick", at: middle(cell), start: cell.from, stop: cell.to, text };
    const after = cell.written === cell.spoken ? withPick(utterance, cell, text) : utterance;
    const sent = this.#shown(utterance, edit, after);
    // Only the server knows how a number or a Latin word is then written.
    if (after === utterance || /[零〇一幺二两三四五六七八九十百千万亿点A-Za-z]/.test(text))
      this.#await(sent);
  }

  /** @param {Utterance} utterance @param {number} start @param {number} stop @param {string} text */
  replace(utterance, start, stop, text) {
    const edit = { operation: "replace", start, stop, text };
    this.#shown(utterance, edit, withText(utterance, start, stop, text));
  }

  /** @param {Utterance} utterance */
  confirm(utterance) {
    const after = { ...utterance, confirmed: true, suggestion: null };
    if (!utterance.confirmed) this.#shown(utterance, { operation: "confirm" }, after);
  }

  /** @param {Utterance} utterance @param {string} name */
  setSpeaker(utterance, name) {
    const after = { ...utterance, speaker: name || null, label: name || null };
    this.#shown(utterance, { operation: "speaker", text: name }, after);
  }

  /** @param {Record<string, unknown>} edit @param {Utterance} [utterance] */
  send(edit, utterance) {
    return this.#await(
      this.outbox.add({ ...edit, ...(utterance && seen(utterance)) }, utterance?.text),
    );
  }

  /** @param {Promise<void>} sent */
  #await(sent) {
    return (this.awaited = sent.finally(() => (this.awaited = null)));
  }

  /** @param {Utterance} before @param {Record<string, unknown>} edit @param {Utterance} after */
  #shown(before, edit, after) {
    const sent = this.outbox.add({ ...edit, ...seen(before) }, after.text);
    this.sheet.show(after);
    return sent;
  }

  /** @param {Entry} entry @param {Refusal} refusal */
  async #refused({ edit }, refusal) {
    if (refusal.status !== 409)
      return toast(edit.text ? `${edit.text}: ${refusal.message}` : refusal.message);
    const theirs = refusal.body.theirs && parseUtterance(refusal.body.theirs);
    const own = this.outbox.about(edit.utterance);
    const mine = own.at(-1)?.mine ?? "";
    const keepsMine = await askAboutClash(mine, theirs?.text);
    for (const each of own) this.outbox.drop(each);
    if (keepsMine) this.replace(theirs, 0, size(theirs.text), mine);
  }
}

/** @param {Utterance} utterance */
function seen({ id, revision, text, end }) {
  return { utterance: id, revision, seen: text, seen_end: end };
}

/** @param {string} mine @param {string | undefined} theirs @returns {Promise<boolean>} */
function askAboutClash(mine, theirs) {
  return new Promise((resolve) => {
    /** @param {string} title @param {string} text @param {string} answer */
    const side = (title, text, answer) =>
      h(
        "section",
        "side",
        h("h3", "", title),
        h("p", "sample", text),
        (answer === "theirs" || theirs !== undefined) &&
          button(t("保留这个", "Keep this"), () => box.close(answer)),
      );
    const box = dialog(
      t("这句话在别处也被改过", "This utterance was also edited elsewhere"),
      side(
        t("别处的", "Elsewhere"),
        theirs ?? t("（已并入上一句）", "(merged into the one before)"),
        "theirs",
      ),
      side(t("这里的", "Here"), mine, "mine"),
    );
    box.classList.add("clash");
    // No stray key may throw either text away.
    /** @type {HTMLElement} */ (document.activeElement).blur();
    box.onclose = () =>
      resolve(box.returnValue ? box.returnValue === "mine" : askAboutClash(mine, theirs));
  });
}
