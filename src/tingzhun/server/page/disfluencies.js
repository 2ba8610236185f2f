// What clean text would leave out. The server says so, by the rules that an export follows.

import { call } from "./api.js";
import { prefer, preferred } from "./preferences.js";

/** @import { Utterance } from "./cells.js" */
/** @import { Sheet } from "./sheet.js" */

export const textStyle = () => preferred("style", "verbatim");

export class Disfluencies {
  /** @type {Map<number, {text: string, offsets: number[]}>} */ #found = new Map();
  /** @type {number | undefined} */ #since;
  #isLoading = false;
  #isStale = false;
  /** @type {((changed: Set<number>) => void)[]} */ listeners = [];

  /** @param {Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
    sheet.listeners.push(() => this.#load());
  }

  get isOn() {
    return textStyle() === "clean";
  }

  toggle() {
    prefer("style", this.isOn ? "verbatim" : "clean");
    this.sheet.redraw();
  }

  /** Return the offsets that would go. A line that has changed since has none as yet.
   * @param {Utterance} utterance */
  of({ id, text }) {
    const found = this.isOn ? this.#found.get(id) : undefined;
    return found?.text === text ? found.offsets : [];
  }

  async #load() {
    this.#isStale = this.isOn && this.#since !== this.sheet.stamp;
    if (this.#isLoading || !this.#isStale) return;
    [this.#isLoading, this.#isStale] = [true, false];
    const path = `recordings/${this.sheet.recording.id}/disfluencies`;
    const answer = await call("GET", path, { since: this.#since }).catch(() => undefined);
    this.#isLoading = false;
    if (!answer) return; // the next change asks again
    this.#since = answer.stamp;
    const changed = new Set();
    for (const each of answer.utterances) {
      if (each.offsets.length || this.#found.get(each.id)?.offsets.length) changed.add(each.id);
      this.#found.set(each.id, each);
    }
    for (const listener of this.listeners) listener(changed);
    if (this.#isStale) this.#load();
  }
}
