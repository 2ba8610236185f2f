// The current utterance's candidates: a column for each character, and the cursor's by number.

import { isShown } from "./cells.js";
import { fill, h } from "./dom.js";
import { t } from "./preferences.js";
import { classOf } from "./transcript.js";

/** @import { Cell } from "./cells.js" */
/** @import { Bench } from "./workbench.js" */

const ROWS = 3; // below the best
const WORTH_SHOWING = 0.003;
const NOTHING = "∅";

export class Columns {
  strip = h("div", { className: "columns", lang: "zh-CN" });
  bar = h("div", { className: "candidates", lang: "zh-CN" });

  /** @param {Bench} bench */
  constructor(bench) {
    this.bench = bench;
    const render = () => this.#render();
    bench.cursor.listeners.push(render);
    bench.sheet.listeners.push((changed) => changed.size && render());
    bench.player.listeners.push(() => this.#markPlaying());
  }

  #render() {
    const { utterance, cell } = this.bench.cursor;
    const stops = utterance?.cells.filter(isShown) ?? [];
    fill(this.strip, ...stops.map((each) => this.#column(each, each === cell)));
    fill(
      this.bar,
      ...(cell?.candidates.slice(0, 10) ?? []).map(([text, probability], rank) =>
        h(
          "button",
          {
            tabIndex: -1,
            title: `${Math.round(100 * probability)}%`,
            onclick: () => cell && this.#choose(cell, text),
          },
          h("kbd", "", String((rank + 1) % 10)),
          text || h("small", "", t("无", "none")),
        ),
      ),
    );
    const current = this.strip.querySelector(".cursor") ?? this.strip.lastChild;
    if (current instanceof HTMLElement) {
      const { scrollLeft, clientWidth } = this.strip;
      const isInSight =
        current.offsetLeft > scrollLeft + 40 && current.offsetLeft < scrollLeft + clientWidth - 120;
      if (!isInSight) this.strip.scrollLeft = current.offsetLeft - clientWidth / 3;
    }
  }

  /** @param {Cell} cell @param {boolean} isCurrent */
  #column(cell, isCurrent) {
    const { cursor, player } = this.bench;
    const hear = () => {
      if (cursor.utterance) cursor.go(cursor.utterance, cell);
      player.play(cell.start - 0.08, cell.end + 0.4);
    };
    const className = `best ${classOf(cell, Boolean(cursor.utterance?.confirmed))}`;
    const others = cell.candidates
      .slice(1, 1 + ROWS)
      .filter(([, probability]) => probability >= WORTH_SHOWING);
    return h(
      "div",
      `column ${isCurrent ? "cursor" : ""} ${cell.mark.trim() ? "marked" : ""}`,
      h("span", { className, onclick: hear }, cell.spoken || NOTHING),
      ...others.map(([text, probability]) =>
        h(
          "span",
          { className: probability > 0.1 ? "rival" : "", onclick: () => this.#choose(cell, text) },
          text || NOTHING,
        ),
      ),
    );
  }

  /** @param {Cell} cell @param {string} text */
  #choose(cell, text) {
    const { cursor, editing } = this.bench;
    if (!cursor.utterance) return;
    cursor.go(cursor.utterance, cell);
    editing.pick(cursor.utterance, cell, text);
  }

  #markPlaying() {
    const {
      player: { time, isPlaying },
      cursor,
    } = this.bench;
    cursor.utterance?.cells.filter(isShown).forEach((cell, index) => {
      this.strip.children[index]?.classList.toggle(
        "playing",
        isPlaying && cell.start <= time && time < cell.end,
      );
    });
  }
}
