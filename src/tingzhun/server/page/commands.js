// What the keys do. The table is also the help.

import { isShown } from "./cells.js";
import { dialog, h, isComposing, toast } from "./dom.js";
import { mendLatest } from "./learned.js";
import { SPEEDS } from "./player.js";
import { t } from "./preferences.js";

/** @import { Utterance } from "./cells.js" */
/** @import { Cues } from "./cues.js" */
/** @import { Typing } from "./typing.js" */
/** @import { Bench } from "./workbench.js" */
/** @typedef {(utterance: Utterance, index: number) => any} Action the index is of its key */
/** @typedef {{keys: string[], shown: string, help: string, action: Action}} Command */

const DIGITS = [..."1234567890"];
const HELP_KEYS = ["?", "F1"];
const STEP_KEYS = ["Ctrl+Z", "Ctrl+Y", "Ctrl+Shift+Z"];
const GLYPHS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** @param {string} keys @param {string} help @param {Action} action @returns {Command} */
function command(keys, help, action, shown = keys) {
  return { keys: keys.split(" "), shown, help, action };
}

/**
 * @param {Bench} bench
 * @param {Typing} typing
 * @param {{find: () => void, speaker: (number?: number) => void, cues: Cues}} more
 * @returns {Record<string, Command[]>} by their headings
 */
export function commands({ sheet, cursor, editing, player }, typing, more) {
  /** @param {Utterance | undefined} utterance */
  const turnTo = (utterance) => {
    if (!utterance) return;
    cursor.go(utterance);
    player.play(utterance.start, utterance.end);
  };
  /** @type {Action} */
  const toDoubt = (_, isBack) => {
    if (!cursor.toDoubt(isBack ? -1 : 1))
      return toast(t("没有更多存疑的字了", "No more doubtful characters"));
    const { cell, utterance } = cursor;
    if (cell && utterance) player.play(Math.max(cell.start - 0.8, utterance.start), cell.end + 0.7);
  };
  /** @type {Action} */
  const pick = (utterance, rank) => {
    const { cell } = cursor;
    if (cell?.candidates[rank]) editing.pick(utterance, cell, cell.candidates[rank][0]);
  };
  /** @type {Action} */
  const rubOut = (utterance, isBack) => {
    let { from, to } = cursor.span;
    if (isBack && !cursor.anchor) [from, to] = [Math.max(from - 1, 0), from];
    if (from < to) editing.replace(utterance, from, to, "");
  };
  /** @type {Action} */
  const split = (utterance) => {
    const start = cursor.span.from;
    const sides = new Set(
      utterance.cells.flatMap((cell) => (cell.written ? cell.from < start : [])),
    );
    if (sides.size < 2) return toast(t("只能在两个字之间分句", "Split between two characters"));
    editing.send({ operation: "split", start }, utterance);
    cursor.go(sheet.nextInChannel(utterance) ?? utterance);
  };
  /** @type {Action} */
  const merge = (utterance) =>
    sheet.nextInChannel(utterance)
      ? editing.send({ operation: "merge" }, utterance)
      : toast(t("这已是最后一句", "This is the last utterance"));
  /** @type {Action} */
  const accept = (utterance) =>
    utterance.differences.length
      ? editing.send({ operation: "accept" }, utterance)
      : toast(t("这句没有建议", "This utterance has no suggestion"));
  /** @type {Action} */
  const switchNumber = (utterance) => {
    const { cell } = cursor;
    const isNumber =
      cell && /^[零〇一幺二两三四五六七八九十百千万亿点分之负]$|\d/.test(cell.written || "0");
    if (!cell?.spoken || !isNumber)
      return toast(t("光标处没有数字", "There is no number at the cursor"));
    editing.send({ operation: "number", start: cell.from }, utterance);
  };
  /** @type {Action} */
  const playOrPause = (utterance) =>
    player.isPlaying ? player.pause() : player.play((cursor.cell?.start ?? utterance.start) - 0.15);
  return {
    [t("校对", "Correct")]: [
      command(DIGITS.join(" "), t("选候选字", "Pick a candidate"), pick, "1…0"),
      command("Tab Shift+Tab", t("下一个、上一个存疑的字", "Next or previous doubt"), toDoubt),
      command("Enter", t("确认，并播放下一句", "Confirm, and play the next"), (own) => {
        if (!own.confirmed) editing.send({ operation: "confirm" }, own);
        turnTo(sheet.beside(own, 1));
      }),
      command("Insert +", t("在光标前插入", "Insert before the cursor"), () =>
        typing.open("insert"),
      ),
      command("=", t("替换，可输入数字", "Replace, also with digits"), () =>
        typing.open("replace"),
      ),
      command("Delete Backspace", t("删除本字、前一字", "Delete here, or before"), rubOut),
      command("Alt+N", t("阿拉伯数字和汉字互换", "Digits or characters"), switchNumber),
      command("Alt+A", t("采纳建议", "Accept the suggestion"), accept),
      command("Alt+L", t("更改刚学到的词", "Change the word just learned"), mendLatest),
      command("Ctrl+Z", t("撤销", "Undo"), () => editing.step("undo")),
      command("Ctrl+Y Ctrl+Shift+Z", t("重做", "Redo"), () => editing.step("redo"), "Ctrl+Y"),
      command("Ctrl+F Ctrl+H", t("查找和替换", "Find and replace"), more.find, "Ctrl+F"),
    ],
    [t("移动和播放", "Move and listen")]: [
      command("ArrowLeft ArrowRight", t("前一字、后一字", "By character"), (_, index) =>
        cursor.move(2 * index - 1),
      ),
      command("Shift+ArrowLeft Shift+ArrowRight", t("选中多个字", "Select"), (_, index) =>
        cursor.move(2 * index - 1, true),
      ),
      command("ArrowUp ArrowDown", t("上一句、下一句", "By utterance"), (own, index) =>
        cursor.go(sheet.beside(own, 2 * index - 1) ?? own),
      ),
      command("Home End", t("句首、句尾", "Start or end"), (own, isEnd) =>
        cursor.go(own, isEnd ? null : own.cells.find(isShown)),
      ),
      command("Space", t("从光标处播放，或暂停", "Play from here, or pause"), playOrPause),
      command("Shift+Enter", t("重听本句", "Replay the utterance"), (own) =>
        player.play(own.start, own.end),
      ),
      command("Alt+ArrowDown Alt+ArrowUp", t("放慢、加快", "Slower or faster"), (_, index) => {
        player.speed = SPEEDS[SPEEDS.indexOf(player.speed) + 2 * index - 1] ?? player.speed;
      }),
      command(
        "Escape",
        t("把 Tab 键还给页面", "Give Tab back to the page"),
        () => document.querySelector("a")?.focus(),
        "Esc",
      ),
    ],
    [t("分句、说话人和字幕", "Utterances, speakers and cues")]: [
      command("Ctrl+Enter", t("在光标前分句", "Split before the cursor"), split),
      command("Alt+M", t("与下一句合并", "Merge with the next"), merge),
      command("F2", t("换成下一位说话人", "Next speaker"), () => more.speaker()),
      command(
        DIGITS.map((each) => `Alt+${each}`).join(" "),
        t("指定说话人", "That speaker"),
        (_, index) => more.speaker(index),
        "Alt+1…0",
      ),
      command("Alt+B", t("在光标前断开或接上字幕", "Break or join cues here"), () =>
        more.cues.toggleBreak(),
      ),
      command(
        "Alt+[ Alt+]",
        t("把字幕的起点、终点设在播放处", "Cue starts or ends at the playhead"),
        (_, isEnd) => more.cues.setEdge(isEnd ? "end" : "start"),
      ),
    ],
  };
}

/** @param {Record<string, Command[]>} table */
export function showHelp(table) {
  const keys = (/** @type {string} */ shown) =>
    Object.entries(GLYPHS)
      .reduce((text, [name, glyph]) => text.replaceAll(name, glyph), shown)
      .split(" ");
  dialog(
    t("快捷键", "Keys"),
    h(
      "p",
      "hint",
      t(
        "用输入法直接打字，打几个字就覆盖几个字；标点落在光标前。",
        "Type with your input method: it overwrites as many characters as you type. Punctuation goes before the cursor.",
      ),
    ),
    h(
      "div",
      "keys",
      ...Object.entries(table).map(([heading, own]) =>
        h(
          "section",
          "",
          h("h3", "", heading),
          ...own.map(({ shown, help }) =>
            h("p", "", h("span", "", help), ...keys(shown).map((key) => h("kbd", "", key))),
          ),
        ),
      ),
    ),
  ).classList.add("wide");
}

/**
 * @param {Bench} bench @param {Typing} typing @param {Record<string, Command[]>} table
 * @returns {(key: string) => void} does what that key does
 */
export function listenToKeys(bench, typing, table) {
  const commandOf = (/** @type {string} */ key) =>
    Object.values(table)
      .flat()
      .find((each) => each.keys.includes(key));
  const press = (/** @type {string} */ key) => {
    const [found, { utterance }] = [commandOf(key), bench.cursor];
    if (HELP_KEYS.includes(key)) showHelp(table);
    else if (utterance) found?.action(utterance, found.keys.indexOf(key));
  };
  typing.press = press;
  addEventListener(
    "keydown",
    (event) => {
      if (isComposing(event) || document.querySelector("dialog[open]")) return;
      const [key, target] = [nameOf(event), /** @type {Element} */ (event.target)];
      // A field undoes its own typing, but not once that has been used on the text.
      const isStep = STEP_KEYS.includes(key) && !target.matches("input:not(.replaced *)");
      if (!(isStep || target === typing.input || target === document.body)) return;
      if (typing.box && !["Enter", "Escape"].includes(key)) return;
      if (typing.box) typing[key === "Enter" ? "commit" : "close"]();
      else if (HELP_KEYS.includes(key) || commandOf(key)) press(key);
      else return event.ctrlKey || event.metaKey || typing.input.focus();
      event.preventDefault();
    },
    { signal: bench.sheet.signal },
  );
  return press;
}

/** With Alt, a Mac's keys give other signs, so those go by their place.
 * @param {KeyboardEvent} event */
function nameOf({ key, code, altKey, ctrlKey, metaKey, shiftKey }) {
  const byPlace = code
    .replace(/^(Key|Digit)/, "")
    .replace("BracketLeft", "[")
    .replace("BracketRight", "]");
  const name = altKey || key === " " ? byPlace : key.length === 1 ? key.toUpperCase() : key;
  const isSign = /^[^A-Z]$/.test(name);
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && !isSign && "Shift", name]
    .filter(Boolean)
    .join("+");
}
