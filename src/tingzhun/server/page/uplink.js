// Sending a recording's sound to the server. Each piece is kept until that says it is saved.

import { Refusal, openSocket, workspace } from "./api.js";
import { toast } from "./dom.js";
import { unreachable } from "./faults.js";
import { dropPieces, keepPiece, piecesOf, recordingsWithPieces } from "./sound_store.js";

/** @import { Piece } from "./sound_store.js" */

const FINAL_STATUSES = [400, 404];
const UNDER_WAY = 2; // seconds of sound that are unsaved even on a good connection

/** Those that have not finished. @type {Set<Uplink>} */
export const uplinks = new Set();

/** The seconds of sound that only this browser has, beyond what is always under way. */
export const waitingSound = () =>
  Math.ceil([...uplinks].reduce((sum, each) => sum + each.waiting, 0));

export class Uplink {
  /** The browser's storage has failed, so closing the page would lose sound. */
  isAtRisk = false;
  /** @type {Piece[]} */ #pieces = [];
  /** Set while it may be sent to. @type {WebSocket | undefined} */ #socket;
  #end = 0;
  #isStopped = false;
  #finish = () => {};
  /** Resolves when the server has all the sound, or will take no more. @type {Promise<void>} */
  finished = new Promise((resolve) => (this.#finish = resolve));

  /** @param {Record<string, any>} settings for /api/live */
  constructor(settings) {
    this.settings = settings;
  }

  /** @returns {number} */
  get recording() {
    return this.settings.recording;
  }

  get waiting() {
    const seconds = this.#end - (this.#pieces[0]?.time ?? this.#end);
    return this.#socket && seconds < UNDER_WAY ? 0 : seconds;
  }

  /** Connect for new sound. It fails if the server cannot be reached, or refuses. */
  async open() {
    if (this.recording) await this.#claim();
    const isClaimed = Boolean(this.recording);
    try {
      this.#end = await this.#connect();
    } catch (error) {
      this.#finish();
      throw error;
    }
    uplinks.add(this);
    if (!isClaimed) await this.#claim();
  }

  /** Send what a closed page has left of the recording, once no other page is sending it. */
  async sendLeftovers() {
    await this.#claim();
    const last = (this.#pieces = await piecesOf(this.recording)).at(-1);
    if (!last) return this.#finish();
    [this.settings.sample_rate, this.#end, this.#isStopped] = [last.rate, endOf(last), true];
    uplinks.add(this);
    this.#reconnect(0);
  }

  /** @param {Int16Array<ArrayBuffer>} samples */
  add(samples) {
    if (!samples.length || !uplinks.has(this)) return;
    const piece = { time: this.#end, rate: this.settings.sample_rate, samples };
    this.#pieces.push(piece);
    this.#end = endOf(piece);
    this.#socket?.send(samples);
    keepPiece(this.recording, piece).catch(() => (this.isAtRisk = true));
  }

  stop() {
    this.#isStopped = true;
    this.#socket?.send(JSON.stringify({ type: "stop" }));
  }

  /** Wait for, and then hold until the end, the right to send this recording's sound. */
  #claim() {
    const name = `tingzhun-sound ${workspace} ${this.recording}`;
    return new Promise((held) => navigator.locks.request(name, () => (held(null), this.finished)));
  }

  /** @returns {Promise<number>} the seconds that the server has */
  #connect() {
    const socket = openSocket("live");
    socket.onopen = () => socket.send(JSON.stringify(this.settings));
    return new Promise((resolve, reject) => {
      socket.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        if ("saved" in message) this.#dropUntil(message.saved);
        if (message.type === "ready") {
          this.#resend(socket, message);
          resolve(message.saved);
        } else if (message.type === "done") this.#close();
        else if (message.type === "error") {
          reject(new Refusal(message.status, message));
          // A full disk or a busy server may pass, and the sound is kept meanwhile.
          if (uplinks.has(this)) toast(message.error.message);
          if (FINAL_STATUSES.includes(message.status)) this.#close();
        }
      };
      socket.onclose = () => {
        this.#socket = undefined;
        reject(new Error(unreachable()));
        this.#reconnect(1000);
      };
    });
  }

  /** @param {number} pause */
  #reconnect(pause) {
    // A failure closes the socket, which comes back here.
    if (uplinks.has(this)) setTimeout(() => this.#connect().catch(() => {}), pause);
  }

  /** @param {WebSocket} socket @param {{recording: number, saved: number}} ready */
  #resend(socket, { recording, saved }) {
    [this.#socket, this.settings.recording] = [socket, recording];
    for (const { time, rate, samples } of this.#pieces)
      socket.send(samples.subarray(Math.max(Math.round((saved - time) * rate), 0)));
    if (this.#isStopped) this.stop();
  }

  /** @param {number} time */
  #dropUntil(time) {
    this.#pieces = this.#pieces.filter((piece) => endOf(piece) > time);
    if (!uplinks.has(this)) return;
    dropPieces(this.recording, this.#pieces[0]?.time ?? this.#end).catch(() => {}); // sent twice
  }

  #close() {
    this.#dropUntil(Infinity);
    uplinks.delete(this);
    this.#finish();
  }
}

/** @param {Piece} piece */
const endOf = ({ time, rate, samples }) => time + samples.length / rate;

export async function sendLeftoverSound() {
  if (!navigator.locks) return; // nor is there a microphone then
  for (const recording of await recordingsWithPieces()) new Uplink({ recording }).sendLeftovers();
}
