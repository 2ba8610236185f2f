// A recording's utterances, kept in step with the server.

import { call, openSocket } from "./api.js";
import { middle, parseUtterance } from "./cells.js";

/** @import { Recording } from "./api.js" */
/** @import { Stretch, Utterance } from "./cells.js" */

const GONE = 4404;
const SAME_TIME = 0.002; // seconds
const NEAR = 30;

export class Sheet {
  /** @type {Map<number, Utterance>} */ byId = new Map();
  /** @type {Utterance[]} */ ordered = [];
  /** @type {((changed: Set<number>) => void)[]} */ listeners = [];
  partial = "";
  isConnected = true;
  /** Of the last changes that the socket has told of. */
  stamp = 0;
  /** These keep the operator's text while edits are on their way. @type {Stretch[]} */
  #held = [];
  /** The ids that are not shown as the server has them. @type {Set<number>} */
  #behind = new Set();
  /** @type {Map<number, {stamp: number, utterance: Utterance | null}>} */ #told = new Map();
  /** @type {WebSocket | undefined} */ #socket;

  /** @param {Recording} recording @param {AbortSignal} signal */
  constructor(recording, signal) {
    this.recording = recording;
    this.signal = signal;
    signal.addEventListener("abort", () => this.#socket?.close());
  }

  async load() {
    const changes = await call("GET", `recordings/${this.recording.id}/utterances`);
    this.stamp = changes.stamp;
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
    for (const [id, line] of fresh) if (line && this.#isHeld(line)) this.#behind.add(id);
    this.#showTold(fresh.map(([id]) => id).filter((id) => !this.#behind.has(id)));
  }

  /**
   * Show the operator's lines in those stretches, until `release`.
   * @param {Stretch[]} stretches @param {Utterance[]} lines
   * @returns {Utterance[]} those that were there
   */
  show(stretches, lines) {
    const named = new Set(stretches.map(({ id }) => id));
    /** @param {Utterance} line @param {Stretch} stretch */
    const isIn = (line, { start, end, channel }) =>
      start < middle(line) && middle(line) < end && line.channel === channel;
    const gone = this.ordered.filter(
      (line) => named.has(line.id) || stretches.some((stretch) => isIn(line, stretch)),
    );
    const ids = [...gone, ...lines].map(({ id }) => id);
    for (const line of gone) this.byId.delete(line.id);
    for (const line of lines) this.byId.set(line.id, line);
    for (const id of ids) this.#behind.add(id);
    this.#held.push(...stretches);
    this.#changed(ids);
    return gone;
  }

  /** Draw every line again, as when the script has changed. */
  redraw() {
    this.#changed([...this.byId.keys()]);
  }

  /** Show the server's version of everything again. */
  release() {
    const ids = [...this.#behind];
    [this.#held, this.#behind] = [[], new Set()];
    this.#showTold(ids);
  }

  /** @param {Utterance | undefined} utterance */
  async fetchCandidates(utterance) {
    if (!utterance?.isBrief || utterance.id < 0) return;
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

  /** @param {Utterance} line */
  nextInChannel(line) {
    return this.ordered.find((each) => each.start > line.start && each.channel === line.channel);
  }

  /** Find the line that has the cell with that id, which is at about that time.
   * @param {number} id @param {number} time */
  holding(id, time) {
    return this.ordered.find(
      ({ start, end, cells }) =>
        start - NEAR < time && time < end + NEAR && cells.some((cell) => cell.id === id),
    );
  }

  /** In the order in which they first speak. */
  labels() {
    return [...new Set(this.ordered.flatMap((each) => each.label ?? []))];
  }

  /** @param {Utterance} line */
  #isHeld({ start, end }) {
    return this.#held.some((each) => each.start + SAME_TIME < end && start + SAME_TIME < each.end);
  }

  /** @param {number[]} ids */
  #showTold(ids) {
    for (const id of ids) {
      const utterance = this.#told.get(id)?.utterance;
      if (utterance) this.byId.set(id, utterance);
      else this.byId.delete(id);
    }
    this.#changed(ids);
  }

  /** @param {number[]} ids */
  #changed(ids) {
    if (ids.length)
      this.ordered = [...this.byId.values()].sort((a, b) => a.start - b.start || a.id - b.id);
    for (const listener of this.listeners) listener(new Set(ids));
  }

  #watch() {
    if (this.signal.aborted) return;
    this.#socket = openSocket(`recordings/${this.recording.id}/watch`, { since: this.stamp });
    this.#socket.onmessage = ({ data }) => {
      const news = JSON.parse(data);
      [this.stamp, this.recording, this.partial] = [news.stamp, news.recording, news.partial];
      this.isConnected = true;
      this.take(news);
    };
    this.#socket.onclose = ({ code }) => {
      if (this.signal.aborted) return;
      if (code === GONE) return dispatchEvent(new Event("hashchange"));
      this.isConnected = false;
      this.#changed([]);
      setTimeout(() => this.#watch(), 1000);
    };
  }
}
