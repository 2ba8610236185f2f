// Text from the keyboard or an input method.

import { h } from "./dom.js";
import { isSameTarget, targetOf } from "./overwriting.js";
import { t } from "./preferences.js";

/** @import { Place } from "./cursor.js" */
/** @import { Bench } from "./workbench.js" */

export class Typing {
  /** While it is open, digits and letters are text, until Enter. @type {"insert" | "replace" | null} */
  box = null;
  input = h("input", {
    className: "typing",
    autocomplete: "off",
    spellcheck: false,
    ariaLabel: t("输入", "Type"),
  });
  /** Does what that key does. @type {(key: string) => void} */
  press = () => {};
  /** Where the text that is being typed was begun. @type {Place | undefined} */
  #begun;

  /** @param {Bench} bench */
  constructor(bench) {
    this.bench = bench;
    this.close();
    bench.cursor.listeners.push(() => this.#begun && this.#begin());
    this.input.addEventListener("compositionstart", () => this.#begun || this.#begin());
    this.input.addEventListener("compositionend", () => this.box || this.commit());
    this.input.addEventListener("input", (event) => this.#take(/** @type {InputEvent} */ (event)));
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
    this.#begin();
  }

  close() {
    [this.box, this.input.value, this.#begun] = [null, "", undefined];
    this.bench.cursor.isPinned = false;
    this.input.placeholder = t("打字即覆盖", "Type to overwrite");
    delete this.input.dataset.box;
  }

  commit() {
    const { cursor, editing } = this.bench;
    const [text, box, begun] = [this.input.value.replace(/\s+/g, " "), this.box, this.#begun];
    this.close();
    const [then, now] = [begun, cursor.place].map(
      (each) => each && text && targetOf(each, text, box),
    );
    // If someone has changed those characters meanwhile, the server must see the old ones.
    const target = then && !(now && isSameTarget(then, now)) ? then : now;
    if (target) editing.replace(target.line, target.from, target.to, text);
  }

  #begin() {
    this.#begun = this.bench.cursor.place;
    this.bench.cursor.isPinned = true;
  }

  /** Some input methods hide every key's name, so a lone one is known only when it arrives here.
   * @param {InputEvent} event */
  #take({ isComposing, inputType }) {
    const { value } = this.input;
    if (this.box || isComposing) return;
    if (/^[A-Za-z]$/.test(value)) return this.open("replace", value);
    if (inputType === "insertFromPaste" || !/^[\d +=?]$/.test(value)) return this.commit();
    this.close();
    this.press(value === " " ? "Space" : value);
  }
}
