// How loud the recording is at each moment, and so where sound was left without text.

import { address, checked } from "./api.js";
import { sleep } from "./dom.js";

/** @import { Sheet } from "./sheet.js" */
/** @typedef {{start: number, end: number}} Span */

export const STEPS_A_SECOND = 50;
const STEPS_A_DECIBEL = 17 / 6.02;
const LEAST_SOUND = 0.4; // seconds
const LONGEST_GAP = 60;

export class Levels {
  values = new Uint8Array();
  loud = 255;
  /** @type {(() => void)[]} */ listeners = [];
  #audible = 255;

  /** @param {Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
  }

  get length() {
    return this.values.length / STEPS_A_SECOND;
  }

  async follow() {
    const { sheet } = this;
    for (let isWhole = false; !sheet.signal.aborted; await sleep(500)) {
      if (isWhole && sheet.recording.state !== "live") continue;
      const url = address(`recordings/${sheet.recording.id}/levels`, { start: this.length });
      const response = await checked(url).catch(() => sleep(5000));
      if (!(response instanceof Response)) continue;
      isWhole = response.headers.get("Levels-Complete") === "true";
      this.#add(new Uint8Array(await response.arrayBuffer()));
    }
  }

  /** @param {number} start @param {number} end @returns {Span[]} */
  soundsIn(start, end) {
    /** @type {(Span & {steps: number})[]} */
    const found = [];
    const stop = Math.min(end * STEPS_A_SECOND, this.values.length);
    for (let step = Math.ceil(start * STEPS_A_SECOND); step < stop; step += 1) {
      if (this.values[step] < this.#audible) continue;
      const [time, last] = [step / STEPS_A_SECOND, found.at(-1)];
      if (last && time < last.end + 3 && time < last.start + LONGEST_GAP) {
        Object.assign(last, { end: time, steps: last.steps + 1 });
      } else found.push({ start: time, end: time, steps: 1 });
    }
    return found
      .filter((each) => each.steps >= LEAST_SOUND * STEPS_A_SECOND)
      .map((each) => ({
        start: Math.max(each.start - 0.3, start),
        end: Math.min(each.end + 0.3, end),
      }));
  }

  /** @param {Uint8Array} more */
  #add(more) {
    if (!more.length) return;
    const all = new Uint8Array(this.values.length + more.length);
    all.set(this.values);
    all.set(more, this.values.length);
    this.values = all;
    const stride = Math.ceil(all.length / 5000);
    const sample = Uint8Array.from(
      { length: all.length / stride },
      (_, n) => all[n * stride],
    ).sort();
    const [floor, loud] = [0.03, 0.99].map((share) => sample[Math.floor(share * sample.length)]);
    this.loud = loud;
    this.#audible = Math.max(floor + 10 * STEPS_A_DECIBEL, loud - 30 * STEPS_A_DECIBEL);
    for (const listener of this.listeners) listener();
  }
}
