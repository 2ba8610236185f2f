// The whole text, by speaker. Only the rows that change are made again.

import { isDoubtful, size, slice, textIn } from "./cells.js";
import { button, clock, dialog, fill, h, onEnter, singleButton } from "./dom.js";
import { script, speakerName, t } from "./preferences.js";

/** @import { Cell, Utterance } from "./cells.js" */
/** @import { Span } from "./levels.js" */
/** @import { Bench } from "./workbench.js" */

const COLOURS = 6;
const BLOCK = 120; // seconds of rows, which the browser passes over while they are out of sight

export class Transcript {
  #list = h("div", "rows");
  #state = "";
  #tail = h("p", "tail");
  element = h("main", { className: "transcript", lang: "zh-CN" }, this.#list, this.#tail);
  /** @type {Map<number | string, HTMLElement>} */ #rows = new Map();
  /** @type {Map<string, Element[]>} */ #marked = new Map();

  /** @param {Bench} bench @param {(utterance: Utterance) => void} chooseSpeaker */
  constructor(bench, chooseSpeaker) {
    this.bench = bench;
    this.chooseSpeaker = chooseSpeaker;
    bench.sheet.listeners.push((changed) => this.#update(changed));
    bench.disfluencies.listeners.push((changed) => this.#update(changed));
    bench.levels.listeners.push(() => this.#arrange());
    bench.cursor.listeners.push(() => this.#markCursor()?.scrollIntoView({ block: "nearest" }));
    bench.player.listeners.push(() => this.#markPlaying());
    this.#list.onclick = (event) => this.#click(event);
  }

  /** @param {Set<number>} changed */
  #update(changed) {
    const { sheet } = this.bench;
    const { element } = this;
    const isLive = sheet.recording.state === "live";
    const followsEnd =
      isLive && element.scrollHeight - element.scrollTop - element.clientHeight < 40;
    let isMoved = false;
    for (const id of changed) {
      const [utterance, row] = [sheet.byId.get(id), this.#rows.get(id) ?? h("div", "row")];
      const place = `${utterance?.start} ${utterance?.end} ${utterance?.label}`;
      isMoved ||= row.dataset.place !== place;
      row.dataset.place = place;
      if (utterance) this.#rows.set(id, this.#fillRow(row, utterance));
    }
    if (isMoved || this.#state !== sheet.recording.state) this.#arrange();
    this.#state = sheet.recording.state;
    this.#markCursor();
    fill(this.#tail, sheet.partial || tailText(sheet.recording.state, sheet.ordered.length));
    if (followsEnd) element.scrollTop = element.scrollHeight;
  }

  #arrange() {
    const { sheet, levels } = this.bench;
    const colours = sheet.labels();
    /** @type {Map<number | string, HTMLElement>} */
    const rows = new Map();
    /** @type {HTMLElement[][]} */
    const blocks = [];
    /** @param {number | string} key @param {HTMLElement} row @param {number} time */
    const add = (key, row, time) => {
      rows.set(key, row);
      (blocks[Math.floor(time / BLOCK)] ??= []).push(row);
    };
    /** @param {number} start @param {number} end */
    const addGaps = (start, end) => {
      for (const gap of levels.soundsIn(start, end)) {
        const key = `${gap.start} ${gap.end}`;
        add(key, this.#rows.get(key) ?? this.#gapRow(gap), gap.start);
      }
    };
    let [reached, label] = [0, ""];
    for (const utterance of sheet.ordered) {
      addGaps(reached, utterance.start);
      const row = /** @type {HTMLElement} */ (this.#rows.get(utterance.id));
      const colour = String(colours.indexOf(utterance.label ?? "") % COLOURS);
      if (row.dataset.colour !== colour) row.dataset.colour = colour;
      row.classList.toggle("turn", (utterance.label ?? "") !== label);
      add(utterance.id, row, utterance.start);
      [reached, label] = [Math.max(reached, utterance.end), utterance.label ?? ""];
    }
    if (sheet.recording.state === "complete") addGaps(reached, levels.length);
    for (const [key, row] of this.#rows) if (!rows.has(key)) row.remove();
    blocks.forEach((own, index) => {
      while (this.#list.children.length <= index) this.#list.append(h("div", "block"));
      const block = this.#list.children[index];
      let next = block.firstChild;
      for (const row of own) {
        if (row === next) next = row.nextSibling;
        else block.insertBefore(row, next);
      }
    });
    this.#rows = rows;
  }

  /** @param {HTMLElement} row @param {Utterance} utterance */
  #fillRow(row, utterance) {
    const { label, differences, confirmed } = utterance;
    const [shownScript, gone] = [script(), this.bench.disfluencies.of(utterance)];
    row.dataset.id = String(utterance.id);
    row.classList.toggle("confirmed", confirmed);
    const accept = () => this.bench.editing.send({ operation: "accept" }, utterance);
    return fill(
      row,
      h("span", "time", clock(utterance.start)),
      h(
        "span",
        { className: `who ${label ? "" : "nobody"}`, title: speakerName(label ?? "") },
        label ? speakerName(label) : t("说话人？", "Who?"),
      ),
      h(
        "p",
        "text",
        ...utterance.cells.map((cell) =>
          h("span", classOf(cell, confirmed), ...struckOut(cell, shownScript, gone)),
        ),
      ),
      differences.length > 0 &&
        h(
          "p",
          "aside suggestion",
          h("span", "", t("建议：", "Suggested: "), ...suggested(utterance)),
          button(t("采纳", "Accept"), accept, "small", "Alt+A"),
        ),
      ...utterance.conflicts.map(({ term, place, homes }) =>
        h(
          "p",
          "aside conflict",
          t(
            `与资料不符：${term}在${homes.join("、")}，不在${place}`,
            `The facts have ${term} in ${homes.join(", ")}, not in ${place}`,
          ),
        ),
      ),
    );
  }

  /** @param {Span} gap */
  #gapRow({ start, end }) {
    const { editing, player } = this.bench;
    /** @param {string} [text] */
    const send = (text) => editing.fill(start, end, text);
    const type = () => {
      const input = h("input", { autofocus: true, placeholder: t("回车确定", "Enter adds it") });
      const box = dialog(t("这里说了什么？", "What is said here?"), input);
      onEnter(input, () => input.value.trim() && (box.close(), send(input.value)));
      player.play(start, end);
    };
    const seconds = (end - start).toFixed(1);
    return h(
      "div",
      "gap",
      h("span", "time", clock(start)),
      h(
        "p",
        "",
        h("span", "", t(`${seconds} 秒的声音没有文字`, `${seconds} s of sound without text`)),
        button(t("播放", "Play"), () => player.play(start, end), "small"),
        singleButton(t("识别", "Recognise"), send, "small"),
        button(t("输入", "Type"), type, "small"),
      ),
    );
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const { sheet, cursor, player } = this.bench;
    const target = /** @type {HTMLElement} */ (event.target);
    const row = /** @type {HTMLElement | null} */ (target.closest(".row"));
    const utterance = sheet.byId.get(Number(row?.dataset.id));
    const isSelecting = !event.shiftKey && getSelection()?.isCollapsed === false;
    if (!row || !utterance || target.closest("button") || isSelecting) return;
    const cell =
      utterance.cells[[...row.children[2].children].findIndex((each) => each.contains(target))];
    cursor.go(utterance, cell, event.shiftKey);
    if (target.matches(".who")) this.chooseSpeaker(utterance);
    else player.play(cell ? cell.start - 0.08 : utterance.start, utterance.end);
  }

  #markCursor() {
    const { utterance, cell, span, anchor } = this.bench.cursor;
    const row = this.#rows.get(utterance?.id ?? 0);
    const isIn = (/** @type {Cell} */ each) => span.from <= each.from && each.to <= span.to;
    this.#mark("current", row ? [row] : []);
    this.#markCells(
      "cursor",
      utterance,
      (each) =>
        each === cell ||
        ((Boolean(anchor) || each.from === cell?.from) &&
          cell?.spoken !== "" &&
          isIn(each) &&
          Boolean(each.written)),
    );
    this.#mark("at-end", row && !cell ? [row] : []);
    return row;
  }

  #markPlaying() {
    const {
      player: { time, isPlaying },
      sheet,
    } = this.bench;
    this.#markCells(
      "playing",
      isPlaying ? sheet.at(time) : undefined,
      (each) => each.start <= time && time < each.end,
    );
  }

  /** @param {string} name @param {Utterance | undefined} utterance @param {(cell: Cell) => boolean} fits */
  #markCells(name, utterance, fits) {
    const spans = this.#rows.get(utterance?.id ?? 0)?.children[2].children ?? [];
    this.#mark(
      name,
      utterance?.cells.flatMap((cell, index) => (fits(cell) && spans[index]) || []) ?? [],
    );
  }

  /** @param {string} name @param {Element[]} elements */
  #mark(name, elements) {
    for (const old of this.#marked.get(name) ?? [])
      if (!elements.includes(old)) old.classList.remove(name);
    for (const element of elements) element.classList.toggle(name, true);
    this.#marked.set(name, elements);
  }
}

/** Return a cell's text, with the characters at those offsets of its line struck out.
 * @param {Cell} cell @param {string} shownScript @param {number[]} gone */
function struckOut(cell, shownScript, gone) {
  const text = textIn(cell, shownScript);
  if (!gone.length) return [text];
  const first = cell.written ? cell.from - size(cell.lead) : cell.to;
  return [...text].map((each, place) => (gone.includes(first + place) ? h("s", "", each) : each));
}

/** Return the suggested text, with what it would remove and add marked.
 * @param {Utterance} utterance */
function suggested({ text, differences }) {
  const parts = differences.flatMap(([from, to, added], index) => [
    slice(text, differences[index - 1]?.[1] ?? 0, from),
    !added && h("del", "", slice(text, from, to)),
    added && h("ins", { title: slice(text, from, to) }, added),
  ]);
  return [...parts, slice(text, differences[differences.length - 1][1])];
}

/** @param {Cell} cell @param {boolean} isConfirmed */
export function classOf(cell, isConfirmed) {
  if (isConfirmed) return "";
  const classes = [
    cell.state !== "heard" && cell.state,
    isDoubtful(cell) && (cell.spoken ? "doubt" : "doubt missing"),
  ];
  return classes.filter(Boolean).join(" ");
}

/** @param {string} state @param {number} utterances */
function tailText(state, utterances) {
  if (state === "live") return t("正在听…", "Listening…");
  if (state === "recognising") return t("正在识别…", "Recognising…");
  return utterances || state !== "complete" ? "" : t("没有听到人声。", "No speech was found.");
}
