// Recording for as long as a key or a button is held.

import { sleep } from "./dom.js";
import { closeSources, openSources } from "./sources.js";

const SHORTEST = 300; // milliseconds; less is a click
const TAIL = 200; // people let go on the last syllable
const LONGEST = 55_000;

export class PushToTalk {
  /** It stays open, or each question would lose its first syllable.
   * @type {Promise<MediaStream[]> | undefined} */
  #sources;
  /** @type {(() => void) | undefined} */ #release;

  /**
   * @param {() => void} began is called once the microphone is heard
   * @returns {Promise<Blob | undefined>} nothing if it was let go at once
   */
  async hold(began) {
    let isHeld = true;
    const released = new Promise((resolve) => (this.#release = () => resolve((isHeld = false))));
    const [microphone] = await this.#open();
    if (!isHeld) return undefined;
    const [recorder, started] = [new MediaRecorder(microphone), performance.now()];
    /** @type {Promise<Blob>} */
    const sound = new Promise((resolve) => (recorder.ondataavailable = (e) => resolve(e.data)));
    recorder.start();
    began();
    await Promise.race([released, sleep(LONGEST), sound]);
    const isClick = performance.now() - started < SHORTEST;
    if (!isClick) await sleep(TAIL);
    recorder.stop();
    return isClick ? undefined : sound;
  }

  release() {
    this.#release?.();
  }

  close() {
    this.release();
    this.#sources?.then(closeSources, () => {});
  }

  async #open() {
    const earlier = await this.#sources?.catch(() => undefined);
    return earlier?.[0].active ? earlier : (this.#sources = openSources(false));
  }
}
