// The subtitles around the cursor. The server makes them, by the rules that an export follows.

import { call } from "./api.js";
import { middle } from "./cells.js";
import { textStyle } from "./disfluencies.js";
import { preferred, script } from "./preferences.js";

/** @import { Cell, Utterance } from "./cells.js" */
/** @import { Bench } from "./workbench.js" */
/** @typedef {{start: number, end: number, text: string, lines: {text: string, spoken: [number, number]}[]}} Cue */

const REACH = 45; // seconds, each way

export const cueStyle = () => ({
  line_width: preferred("line_width", "18"),
  least_duration: preferred("least_duration", "0"),
  punctuation: preferred("punctuation", "keep"),
  script: script(),
  style: textStyle(),
  speakers: preferred("cue_speakers", "false"),
});

export class Cues {
  /** @type {Cue[]} */ all = [];
  /** @type {(() => void)[]} */ listeners = [];
  isOn = false;
  /** Where the playhead or the cursor was, whichever moved last. */
  time = 0;
  #centre = 0;
  #request = 0;

  /** @param {Bench} bench */
  constructor(bench) {
    this.bench = bench;
    const { sheet, cursor, player } = bench;
    let played = player.time;
    sheet.listeners.push((changed) => changed.size && this.load());
    player.listeners.push(() => played !== player.time && this.#turnTo((played = player.time)));
    cursor.listeners.push(() => {
      const { utterance, cell } = cursor;
      if (utterance && !player.isPlaying) this.#turnTo(cell ? middle(cell) : utterance.end - 0.3);
    });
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

  /** Break the cue before the cursor, or join it there. */
  toggleBreak() {
    const { utterance, cell } = this.bench.cursor;
    this.isOn = true;
    if (utterance && cell) this.#send({ kind: "toggle", at: middle(cell) }, utterance);
  }

  /** Put an edge of the cue that is shown at the playhead. In a gap, it is the next cue's
   * start, or the last one's end.
   * @param {"start" | "end"} edge */
  async setEdge(edge) {
    const [{ time }, playhead] = [this, this.bench.player.time];
    this.isOn = true;
    if (!this.all.length) await this.load();
    const cue =
      edge === "start"
        ? this.all.find(({ end }) => time < end)
        : this.all.findLast(({ start }) => start <= time);
    if (cue) this.moveEdge(cue, edge, playhead);
  }

  /** @param {Cue} cue @param {"start" | "end"} edge @param {number} time */
  moveEdge(cue, edge, time) {
    const [first, last] = cue.lines[0].spoken;
    const at = edge === "start" ? first + 0.005 : last - 0.005;
    const holds = (/** @type {Cell} */ cell) => cell.spoken && Math.abs(cell.start - first) < 0.001;
    const { sheet } = this.bench;
    const line = sheet.ordered.find(
      (each) => each.start <= at && at <= each.end && each.cells.some(holds),
    );
    this.#send({ kind: edge, at, to: Math.max(time, 0) }, line ?? sheet.at(at));
  }

  /** @param {Record<string, unknown>} change @param {Utterance | undefined} line */
  #send(change, line) {
    const { line_width, punctuation } = cueStyle();
    this.bench.editing.send({ operation: "cue", line_width, punctuation, ...change }, line);
  }

  /** @param {number} time */
  #turnTo(time) {
    this.time = time;
    if (Math.abs(time - this.#centre) > REACH / 3) this.load();
  }
}
