// Playing the recording, a piece at a time, so that a growing one plays too.

import { address, checked } from "./api.js";
import { toastFault } from "./faults.js";
import { prefer, preferred } from "./preferences.js";

/** @import { Sheet } from "./sheet.js" */

export const SPEEDS = [0.5, 0.75, 1, 1.25, 1.5, 1.75, 2];
const PIECE = 40; // seconds, or up to the next utterance after that
const BYTES_A_SECOND = 32000;

export class Player {
  /** @type {(() => void)[]} */ listeners = [];
  isPlaying = false;
  time = 0;
  #audio = new Audio();
  #piece = { start: 0, end: 0, isLast: false };
  #stop = Infinity;
  #request = 0;
  #timer = 0;

  /** @param {Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
    this.speed = Number(preferred("speed", "1"));
    this.#audio.onended = () => {
      const { end, isLast } = this.#piece;
      if (this.isPlaying && !isLast && end < this.#stop) this.play(end, this.#stop);
      else this.pause();
    };
    sheet.signal.addEventListener("abort", () => this.pause());
  }

  get speed() {
    return this.#audio.defaultPlaybackRate;
  }

  set speed(speed) {
    this.#audio.playbackRate = this.#audio.defaultPlaybackRate = speed;
    prefer("speed", String(speed));
    this.#tell();
  }

  /** Whether it will go on past the end of the utterance. */
  get isRunningOn() {
    return this.isPlaying && this.#stop === Infinity;
  }

  /** @param {number} start */
  async play(start, stop = Infinity) {
    this.pause();
    const request = this.#request;
    [this.time, this.#stop] = [Math.max(start, 0), stop];
    const piece = this.#piece;
    const isHeld = piece.start <= this.time && this.time < piece.end - 0.05;
    if (!isHeld || (piece.isLast && stop > piece.end)) {
      const isLoaded = await this.#load(this.time, request).then(() => true, toastFault);
      if (!isLoaded) return;
    }
    if (request !== this.#request || this.time >= this.#piece.end) return;
    this.#audio.currentTime = this.time - this.#piece.start;
    this.isPlaying = true;
    this.#timer = setInterval(() => this.#tick(), 20);
    this.#tell();
    // It fails if a later request interrupts it, or if the browser forbids sound.
    await this.#audio.play().catch(() => request === this.#request && this.pause());
  }

  pause() {
    this.#request += 1;
    this.isPlaying = false;
    clearInterval(this.#timer);
    this.#audio.pause();
    this.#tell();
  }

  /** @param {number} time */
  seek(time) {
    this.time = time;
    this.pause();
  }

  /** @param {number} time @param {number} request */
  async #load(time, request) {
    const start = Math.max(time - 10, 0);
    const join = this.sheet.ordered.find((each) => each.start > time + PIECE)?.start ?? Infinity;
    const length = Math.min(join - start, 2 * PIECE);
    const url = address(`recordings/${this.sheet.recording.id}/sound`, { start, length });
    const sound = await (await checked(url)).blob();
    if (request !== this.#request) return;
    const own = (sound.size - 44) / BYTES_A_SECOND;
    URL.revokeObjectURL(this.#audio.src);
    this.#audio.src = URL.createObjectURL(sound);
    this.#piece = { start, end: start + own, isLast: own < length - 0.01 };
  }

  #tick() {
    this.time = this.#piece.start + this.#audio.currentTime;
    if (this.time >= this.#stop) this.pause();
    else this.#tell();
  }

  #tell() {
    for (const listener of this.listeners) listener();
  }
}
