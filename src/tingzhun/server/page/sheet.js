// A recording's utterances, kept in step with the server.

import { call, openSocket } from "./api.js";
import { parseUtterance } from "./cells.js";

/** @import { Recording } from "./api.js" */
/** @import { Utterance } from "./cells.js" */

const GONE = 4404;

export class Sheet {
  /** @type {Map<number, Utterance>} */ byId = new Map();
  /** @type {Utterance[]} */ ordered = [];
  /** @type {((changed: Set<number>) => void)[]} */ listeners = [];
  partial = "";
  isConnected = true;
  /** An utterance that has edits on their way keeps the operator's text. @type {(id: number) => boolean} */
  isHeld = () => false;
  /** @type {Map<number, {stamp: number, utterance: Utterance | null}>} */ #told = new Map();
  /** @type {WebSocket | undefined} */ #socket;
  #stamp = 0;

  /** @param {Recording} recording @param {AbortSignal} signal */
  constructor(recording, signal) {
    this.recording = recording;
    this.signal = signal;
    signal.addEventListener("abort", () => this.#socket?.close());
  }

  async load() {
    const changes = await call("GET", `recordings/${this.recording.id}/utterances`);
    this.#stamp = changes.stamp;
    this.take(changes);
    this.#watch();
  }

  /** Answers and the socket's messages may cross, so the stamp decides.
   * @param {{stamp: number, utterances: any[], removed: number[]}} changes */
  take({ stamp, utterances, removed }) {
    /** @type {[number, Utterance | null][]} */
    const news = utterances.map((each) => [each.id, parseUtterance(each)]);
    for (const id of removed) news.push([id, null]);
    const fresh = news.filter(([id]) => stamp >= (this.#told.get(id)?.stamp ?? 0));
    for (const [id, utterance] of fresh) this.#told.set(id, { stamp, utterance });
    this.release(fresh.map(([id]) => id));
  }

  /** Show the server's version of those that are not held.
   * @param {number[]} ids */
  release(ids) {
    const free = ids.filter((id) => !(this.isHeld(id) && this.byId.has(id)));
    for (const id of free) {
      const utterance = this.#told.get(id)?.utterance;
      if (utterance) this.byId.set(id, utterance);
      else this.byId.delete(id);
    }
    this.#changed(free);
  }

  /** @param {Utterance} utterance */
  show(utterance) {
    this.byId.set(utterance.id, utterance);
    this.#changed([utterance.id]);
  }

  /** @param {Utterance | undefined} utterance */
  async fetchCandidates(utterance) {
    if (!utterance?.isBrief) return;
    utterance.isBrief = false;
    await call("GET", `utterances/${utterance.id}`).then(
      (changes) => this.take(changes),
      () => (utterance.isBrief = true),
    );
  }

  /** @param {{focus?: number, played?: number}} notice */
  notify(notice) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(notice));
  }

  /** The last one that starts by then, or else the first.
   * @param {number} time @returns {Utterance | undefined} */
  at(time) {
    return this.ordered.findLast((each) => each.start <= time) ?? this.ordered[0];
  }

  /** @param {Utterance} utterance @param {number} step @returns {Utterance | undefined} */
  beside(utterance, step) {
    return this.ordered[this.ordered.findIndex((each) => each.id === utterance.id) + step];
  }

  /** In the order in which they first speak. */
  labels() {
    return [...new Set(this.ordered.flatMap((each) => each.label ?? []))];
  }

  /** @param {number[]} ids */
  #changed(ids) {
    if (ids.length)
      this.ordered = [...this.byId.values()].sort((a, b) => a.start - b.start || a.id - b.id);
    for (const listener of this.listeners) listener(new Set(ids));
  }

  #watch() {
    if (this.signal.aborted) return;
    this.#socket = openSocket(`recordings/${this.recording.id}/watch`, { since: this.#stamp });
    this.#socket.onmessage = ({ data }) => {
      const news = JSON.parse(data);
      [this.#stamp, this.recording, this.partial] = [news.stamp, news.recording, news.partial];
      this.isConnected = true;
      this.take(news);
    };
    this.#socket.onclose = ({ code }) => {
      if (this.signal.aborted) return;
      if (code === GONE) location.hash = "";
      this.isConnected = false;
      this.#changed([]);
      setTimeout(() => this.#watch(), 1000);
    };
  }
}
