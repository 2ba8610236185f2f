// Text from the keyboard or an input method. It overwrites, since most errors are homophones.

import { isMarks, size } from "./cells.js";
import { h } from "./dom.js";
import { t } from "./preferences.js";

/** @import { Bench } from "./workbench.js" */

const TOKEN = /\p{Script=Han}|[^\p{Script=Han}\p{P}\s]+/gu;

export class Typing {
  /** While it is open, digits and letters are text, until Enter. @type {"insert" | "replace" | null} */
  box = null;
  input = h("input", {
    className: "typing",
    autocomplete: "off",
    spellcheck: false,
    ariaLabel: t("输入", "Type"),
  });

  /** @param {Bench} bench */
  constructor(bench) {
    this.bench = bench;
    this.close();
    this.input.addEventListener("compositionend", () => this.box || this.commit());
    this.input.addEventListener("input", (event) => {
      if (this.box || /** @type {InputEvent} */ (event).isComposing) return;
      if (/^[A-Za-z]$/.test(this.input.value)) this.open("replace", this.input.value);
      else this.commit();
    });
  }

  /** @param {"insert" | "replace"} box */
  open(box, text = "") {
    this.box = this.input.dataset.box = box;
    this.input.placeholder =
      box === "insert"
        ? t("插入，回车确定", "Insert, then Enter")
        : t("替换，回车确定", "Replace, then Enter");
    this.input.value = text;
    this.input.focus();
  }

  close() {
    [this.box, this.input.value] = [null, ""];
    this.input.placeholder = t("打字即覆盖", "Type to overwrite");
    delete this.input.dataset.box;
  }

  commit() {
    const [text, box] = [this.input.value, this.box];
    this.close();
    if (text) this.bench.inTurn(() => this.#enter(text, box));
  }

  /** @param {string} text @param {string | null} box */
  #enter(text, box) {
    const { cursor, editing } = this.bench;
    const { utterance, anchor } = cursor;
    if (!utterance) return;
    let { from, to } = cursor.span;
    const letters = [...utterance.text];
    const isMarkAt = (/** @type {number} */ place) => isMarks(letters[place] ?? "x");
    if (box === "insert") to = from;
    else if (!box && !anchor && isMarks(text)) {
      to = from; // in place of the mark before the cursor
      while (
        isMarkAt(from - 1) &&
        /[，。？！、；：,.]/.test(text) &&
        /[，。？！、；： ]/.test(letters[from - 1])
      )
        from -= 1;
    } else if (!box && !anchor && to > from) {
      const pieces = utterance.cells.filter((cell) => cell.written && cell.from >= from);
      to = pieces.slice(0, text.match(TOKEN)?.length ?? 1).at(-1)?.to ?? to;
      while (isMarks([...text].at(-1) ?? "") && isMarkAt(to)) to += 1;
    }
    editing.replace(utterance, from, to, text);
    cursor.goToPlace(from + size(text));
  }
}
