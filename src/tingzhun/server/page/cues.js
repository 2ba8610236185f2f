// The subtitles around the cursor. The server makes them, by the rules that an export follows.

import { call } from "./api.js";
import { middle } from "./cells.js";
import { preferred } from "./preferences.js";

/** @import { Bench } from "./workbench.js" */
/** @typedef {{start: number, end: number, lines: {text: string, spoken: [number, number]}[]}} Cue */

const REACH = 45; // seconds, each way

export const cueStyle = () => ({
  line_width: preferred("line_width", "18"),
  least_duration: preferred("least_duration", "0"),
  punctuation: preferred("punctuation", "keep"),
});

export class Cues {
  /** @type {Cue[]} */ all = [];
  /** @type {(() => void)[]} */ listeners = [];
  isOn = false;
  #centre = 0;
  #request = 0;

  /** @param {Bench} bench */
  constructor(bench) {
    this.bench = bench;
    const follow = () => Math.abs(this.time - this.#centre) > REACH / 3 && this.load();
    bench.sheet.listeners.push((changed) => changed.size && this.load());
    bench.cursor.listeners.push(follow);
    bench.player.listeners.push(follow);
  }

  /** The playhead while it moves, and otherwise the cursor. */
  get time() {
    const {
      player,
      cursor: { utterance, cell },
    } = this.bench;
    return player.isPlaying || !utterance ? player.time : cell ? middle(cell) : utterance.end - 0.3;
  }

  async load() {
    const request = (this.#request += 1);
    this.#centre = this.time;
    const query = { start: Math.max(this.time - REACH, 0), length: 2 * REACH, ...cueStyle() };
    const path = `recordings/${this.bench.sheet.recording.id}/cues`;
    const all = this.isOn ? await call("GET", path, query).catch(() => this.all) : [];
    if (request !== this.#request) return;
    this.all = all;
    for (const listener of this.listeners) listener();
  }

  /** @param {string} kind "break", or the edge that is to be put at the playhead */
  async editHere(kind) {
    const {
      cursor: { utterance, cell },
      editing,
      player,
    } = this.bench;
    if (!utterance || !cell) return;
    const [at, playhead] = [middle(cell), player.time];
    this.isOn = true;
    await this.load();
    const cue = this.all.findLast(({ lines: [{ spoken }] }) => spoken[0] <= at);
    if (kind === "start" || kind === "end") return cue && this.moveEdge(cue, kind, playhead);
    const isFirst = cue && Math.abs(cue.lines[0].spoken[0] - cell.start) < 0.01;
    await editing.send({ operation: "cue", kind: isFirst ? "join" : "break", at }, utterance);
  }

  /** @param {Cue} cue @param {"start" | "end"} edge @param {number} time */
  async moveEdge(cue, edge, time) {
    const { sheet, editing } = this.bench;
    const [first, last] = cue.lines[0].spoken;
    const at = edge === "start" ? first + 0.01 : last - 0.01;
    const to = edge === "start" ? Math.min(time, cue.end - 0.1) : Math.max(time, cue.start + 0.1);
    await editing.send({ operation: "cue", kind: edge, at, to: Math.max(to, 0) }, sheet.at(at));
    await this.load();
  }
}
