// Edits that the server has not acknowledged. They outlive the page, and are sent in order.

import { Refusal, call } from "./api.js";
import { sleep } from "./dom.js";

/**
 * @typedef {object} Entry
 * @property {number} recording
 * @property {Record<string, any>} edit
 * @property {string} [mine] the text that the operator then saw
 */

const PREFIX = "tingzhun-edit:";
const randomName = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
// New with each load: a duplicated tab would share a stored one, and hide its clashes.
const AUTHOR = randomName();
let lastTime = 0;

export class Outbox {
  /** @type {Entry[]} */ entries;
  isOffline = false;
  /** @type {Promise<void> | null} */ #sending = null;

  /**
   * @param {number} recording
   * @param {object} told
   * @param {(entry: Entry, changes?: any) => void} told.settled
   * @param {(entry: Entry, refusal: Refusal) => Promise<void>} told.refused
   * @param {() => void} told.changed
   * @param {AbortSignal} signal
   */
  constructor(recording, told, signal) {
    this.recording = recording;
    this.told = told;
    this.signal = signal;
    this.entries = Object.keys(localStorage)
      .filter((name) => name.startsWith(PREFIX))
      .sort()
      .map((name) => JSON.parse(localStorage[name]))
      .filter((entry) => entry.recording === recording);
  }

  /** @param {Record<string, any>} edit @param {string} [mine] */
  add(edit, mine) {
    lastTime = Math.max(Date.now(), lastTime + 1);
    const key = `${lastTime}-${randomName()}`;
    const entry = { recording: this.recording, edit: { ...edit, key, author: AUTHOR }, mine };
    this.entries.push(entry);
    localStorage.setItem(PREFIX + key, JSON.stringify(entry));
    this.told.changed();
    return this.send();
  }

  /** @param {number} utterance */
  about(utterance) {
    return this.entries.filter((entry) => entry.edit.utterance === utterance);
  }

  /** @param {Entry} entry */
  drop(entry) {
    this.entries = this.entries.filter((each) => each !== entry);
    localStorage.removeItem(PREFIX + entry.edit.key);
  }

  /** Resolves when it is empty. */
  send() {
    return (this.#sending ??= this.#sendAll().finally(() => (this.#sending = null)));
  }

  async #sendAll() {
    while (this.entries.length && !(this.signal.aborted && this.isOffline)) {
      const [entry] = this.entries;
      let changes;
      try {
        changes = await call("POST", `recordings/${this.recording}/edits`, {}, entry.edit);
      } catch (error) {
        this.isOffline = !(
          error instanceof Refusal && [400, 404, 409, 413, 500].includes(error.status)
        );
        if (this.isOffline) {
          this.told.changed();
          await sleep(1000);
          continue;
        }
        await this.told.refused(entry, /** @type {Refusal} */ (error));
      }
      this.isOffline = false;
      this.drop(entry);
      this.told.settled(entry, changes);
      this.told.changed();
    }
  }
}
