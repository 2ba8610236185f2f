// The video with its current cue. It is silent, and follows the player.

import { address, checked } from "./api.js";
import { fill, h } from "./dom.js";
import { t } from "./preferences.js";

/** @import { Cues } from "./cues.js" */
/** @import { Bench } from "./workbench.js" */

const PIECE = 10; // seconds, of a video that the server has to convert

export class Picture {
  #video = h("video", { muted: true, playsInline: true, hidden: true });
  #caption = h("p", { className: "cue", lang: "zh-CN" });
  #busy = h("p", { className: "busy", hidden: true });
  element = h(
    "aside",
    { className: "picture", hidden: true },
    h("div", "screen", this.#video, this.#busy, this.#caption),
  );
  /** Set if the browser cannot show the file itself. @type {Map<number, Promise<string>> | undefined} */
  #pieces;
  #origin = 0;

  /** @param {Bench} bench @param {Cues} cues */
  constructor(bench, cues) {
    this.bench = bench;
    this.cues = cues;
    this.path = `recordings/${bench.sheet.recording.id}`;
    for (const part of [bench.player, bench.cursor, cues])
      part.listeners.push(() => this.#follow());
  }

  /** @returns {Promise<boolean>} whether the recording has a picture */
  async load() {
    const url = address(`${this.path}/video`);
    if ((await fetch(url, { method: "HEAD" })).status !== 200) return false;
    const convert = () => {
      if (this.#pieces) return;
      [this.#pieces, this.#origin] = [new Map(), -1];
      this.#follow();
    };
    this.#video.onerror = convert;
    this.#video.onloadedmetadata = () => (this.#video.videoWidth ? this.#follow() : convert());
    Object.assign(this.#video, { src: url, hidden: false });
    return true;
  }

  #follow() {
    const { isPlaying, speed } = this.bench.player;
    const { time, all, isOn } = this.cues;
    const video = this.#video;
    this.element.hidden = !isOn;
    const text = all.find((cue) => cue.start <= time && time < cue.end)?.text;
    if (this.#caption.textContent !== (text ?? "")) fill(this.#caption, text);
    if (video.hidden || !isOn) return video.pause();
    if (this.#pieces) this.#turnTo(Math.floor(time / PIECE) * PIECE, this.#pieces);
    if (!video.readyState) return;
    const isAdrift = Math.abs(this.#origin + video.currentTime - time) > (isPlaying ? 0.25 : 0.04);
    if (isAdrift && !(isPlaying && video.seeking)) video.currentTime = time - this.#origin;
    video.playbackRate = speed;
    if (!isPlaying) video.pause();
    else if (video.paused && !video.ended) video.play().catch(() => {}); // a pause may interrupt it
  }

  /** @param {number} origin @param {Map<number, Promise<string>>} pieces */
  async #turnTo(origin, pieces) {
    if (origin === this.#origin) return;
    this.#origin = origin;
    for (const start of [origin, origin + PIECE].filter((each) => !pieces.has(each))) {
      const piece = checked(address(`${this.path}/video-piece`, { start, length: PIECE }));
      pieces.set(
        start,
        piece.then(
          async (answer) => URL.createObjectURL(await answer.blob()),
          () => "",
        ),
      );
    }
    for (const [start, piece] of pieces) {
      if (Math.abs(start - origin) > 3 * PIECE && pieces.delete(start))
        piece.then(URL.revokeObjectURL);
    }
    fill(this.#busy, t("正在转换画面…", "Converting the picture…")).hidden = false;
    const url = await pieces.get(origin);
    if (origin !== this.#origin) return;
    fill(this.#busy, t("这里的画面无法显示", "The picture cannot be shown here")).hidden =
      Boolean(url);
    if (url) this.#video.src = url;
  }
}
