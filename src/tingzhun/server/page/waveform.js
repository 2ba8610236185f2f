// The sound around the cursor, with the cues under it, and the whole recording as a thin strip.

import { middle } from "./cells.js";
import { h } from "./dom.js";
import { STEPS_A_SECOND } from "./levels.js";

/** @import { Cue, Cues } from "./cues.js" */
/** @import { Bench } from "./workbench.js" */

const STRIP = 8; // pixels
const CUE_BAND = 22;
const GRIP = 7;

export class Waveform {
  canvas = h("canvas", "waveform");
  #view = { start: 0, end: 1 };
  #width = 1;
  #isDue = false;
  /** @type {{cue: Cue, edge: "start" | "end"} | undefined} */ #dragged;

  /** @param {Bench} bench @param {Cues} cues */
  constructor(bench, cues) {
    this.bench = bench;
    this.cues = cues;
    const redraw = () => this.#redraw();
    for (const part of [bench.sheet, bench.cursor, bench.player, bench.levels, cues])
      part.listeners.push(redraw);
    const watchers = [new ResizeObserver(redraw), new MutationObserver(redraw)];
    watchers[0].observe(this.canvas);
    watchers[1].observe(document.documentElement, /** @type {any} */ ({ attributes: true }));
    bench.sheet.signal.addEventListener("abort", () =>
      watchers.forEach((each) => each.disconnect()),
    );
    this.canvas.onpointerdown = (event) => this.#press(event);
    this.canvas.onpointermove = (event) => {
      this.canvas.style.cursor = this.#dragged || this.#edgeAt(event) ? "ew-resize" : "";
      if (this.#dragged) this.#dragged.cue[this.#dragged.edge] = this.#timeAt(event.offsetX);
      redraw();
    };
    this.canvas.onpointerup = () => {
      const { cue, edge } = this.#dragged ?? {};
      this.#dragged = undefined;
      if (cue && edge) cues.moveEdge(cue, edge, cue[edge]);
    };
  }

  get #length() {
    return Math.max(this.bench.levels.length, this.bench.sheet.recording.length ?? 0, 1);
  }

  /** @param {number} x */
  #timeAt(x) {
    return Math.max(this.#view.start + (x / this.#width) * (this.#view.end - this.#view.start), 0);
  }

  /** @param {PointerEvent} event */
  #edgeAt({ offsetX, offsetY }) {
    const [time, reach] = [this.#timeAt(offsetX), this.#timeAt(GRIP) - this.#timeAt(0)];
    if (offsetY < this.canvas.clientHeight - CUE_BAND) return undefined;
    return this.cues.all
      .flatMap((cue) => /** @type {const} */ (["start", "end"]).map((edge) => ({ cue, edge })))
      .filter(({ cue, edge }) => Math.abs(cue[edge] - time) < reach)
      .sort(
        (a, b) =>
          Math.abs(middle(a.cue) - time) / (a.cue.end - a.cue.start) -
          Math.abs(middle(b.cue) - time) / (b.cue.end - b.cue.start),
      )[0];
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const { sheet, cursor, player } = this.bench;
    this.#dragged = this.#edgeAt(event);
    if (this.#dragged) return this.canvas.setPointerCapture(event.pointerId);
    const isOnStrip = event.offsetY < 2 * STRIP;
    const time = isOnStrip
      ? (event.offsetX / this.canvas.clientWidth) * this.#length
      : this.#timeAt(event.offsetX);
    const utterance = sheet.at(time);
    const isNear = utterance && (isOnStrip || time < utterance.end);
    if (isNear)
      cursor.go(
        utterance,
        utterance.cells.find((cell) => cell.spoken && cell.end > time),
      );
    if (player.isPlaying) player.play(time);
    else player.seek(time);
  }

  #redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#frame();
      this.#draw();
    });
  }

  #frame() {
    const { cursor, player } = this.bench;
    const { start = 0, end = 0 } = cursor.utterance ?? {};
    this.#width = this.canvas.clientWidth || 1;
    const length = Math.max(end - start + 2, this.#width / 90);
    const first = Math.max((start + end - length) / 2, 0);
    const isAway = player.isPlaying && (player.time < first || player.time > first + length);
    const own = isAway ? Math.floor(player.time / length) * length : first;
    if (!this.#dragged) this.#view = { start: own, end: own + length };
  }

  #draw() {
    const { sheet, cursor, player, levels } = this.bench;
    const { canvas } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    const colours = Object.fromEntries(
      ["line", "faint", "accent", "tint", "good", "doubt", "ink"].map((name) => [
        name,
        style.getPropertyValue(`--${name}`),
      ]),
    );
    /** @param {string} colour @param {number} left @param {number} right @param {number} top @param {number} tall */
    const bar = (colour, left, right, top, tall) => {
      pen.fillStyle = colours[colour];
      pen.fillRect(left, top, Math.max(right - left, 1), tall);
    };
    const x = (/** @type {number} */ time) =>
      ((time - this.#view.start) / (this.#view.end - this.#view.start)) * width;
    const whole = (/** @type {number} */ time) => (time / this.#length) * width;
    const { utterance, cell } = cursor;
    const [top, tall] = [STRIP + 4, height - STRIP - 4 - (this.cues.isOn ? CUE_BAND + 2 : 0)];
    for (const each of sheet.ordered)
      bar(each.confirmed ? "good" : "line", whole(each.start), whole(each.end), 2, 4);
    if (utterance)
      bar(
        "accent",
        whole(utterance.start),
        Math.max(whole(utterance.end), whole(utterance.start) + 3),
        0,
        STRIP,
      );
    if (cell) bar("tint", x(cell.start), x(cell.end), top, tall);
    for (let left = 0; left < width && this.#timeAt(left) < levels.length; left += 3) {
      const [from, to] = [left, left + 3].map((each) =>
        Math.floor(this.#timeAt(each) * STEPS_A_SECOND),
      );
      const peak = Math.max(0, ...levels.values.subarray(from, Math.max(to, from + 1)));
      const size = Math.max(Math.min(2 ** ((peak - levels.loud) / 24), 1) * (tall - 4), 1);
      const isOwn = utterance && x(utterance.start) <= left && left < x(utterance.end);
      bar(isOwn ? "accent" : "faint", left, left + 2, top + (tall - size) / 2, size);
    }
    pen.font = `13px ${style.fontFamily}`;
    for (const cue of this.cues.all) {
      const [left, right, band] = [x(cue.start), x(cue.end), height - CUE_BAND];
      bar("tint", left, right, band, CUE_BAND);
      bar("accent", left, left + 3, band, CUE_BAND);
      bar("accent", right - 3, right, band, CUE_BAND);
      pen.fillStyle = colours.ink;
      pen.fillText(
        cue.lines[0].text.replaceAll("\n", " "),
        left + 7,
        height - 6,
        Math.max(right - left - 14, 1),
      );
    }
    bar("doubt", x(player.time), x(player.time) + 2, top, height - top);
  }
}
