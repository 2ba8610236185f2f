// The view in which a recording is corrected.

import { call } from "./api.js";
import { Columns } from "./columns.js";
import { commands, listenToKeys, showHelp } from "./commands.js";
import { Cues } from "./cues.js";
import { Cursor } from "./cursor.js";
import { Disfluencies } from "./disfluencies.js";
import { button, fill, h } from "./dom.js";
import { Editing } from "./editing.js";
import { findBar } from "./find.js";
import { showLearned } from "./learned.js";
import { Levels } from "./levels.js";
import { showExport, showGuidance } from "./panels.js";
import { Picture } from "./picture.js";
import { Player } from "./player.js";
import { t } from "./preferences.js";
import { Sheet } from "./sheet.js";
import { Speakers } from "./speakers.js";
import { header, transport } from "./toolbars.js";
import { Transcript } from "./transcript.js";
import { Typing } from "./typing.js";
import { Waveform } from "./waveform.js";

const LEAD_IN = 0.5; // seconds before a word that was found

/** What the parts of the view share. */
export class Bench {
  /** @param {Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
    this.cursor = new Cursor(sheet);
    this.editing = new Editing(sheet, this.cursor);
    this.player = new Player(sheet);
    this.disfluencies = new Disfluencies(sheet);
    this.levels = new Levels(sheet);
    this.#tellServer();
  }

  /** It prepares what the operator has turned to, and leaves alone what has been heard. */
  #tellServer() {
    const { sheet, cursor, player } = this;
    let [focus, played] = [0, 0];
    const follow = () => {
      const { utterance } = cursor;
      if (!utterance) return;
      for (const step of [0, 1, 2, -1]) sheet.fetchCandidates(sheet.beside(utterance, step));
      if (utterance.id !== focus) sheet.notify({ focus: (focus = utterance.id) });
    };
    cursor.listeners.push(follow);
    sheet.listeners.push(follow);
    player.listeners.push(() => {
      const utterance = player.isPlaying ? sheet.at(player.time + 0.01) : undefined;
      if (!utterance || utterance.id === played) return;
      const isFollowed = player.isRunningOn && played === cursor.utterance?.id && !cursor.isPinned;
      if (isFollowed) cursor.go(utterance);
      sheet.notify({ played: (played = utterance.id) });
    });
  }
}

/** @param {HTMLElement} view @param {number} id @param {AbortSignal} signal
 * @param {number} [time] from which to play */
export async function showWorkbench(view, id, signal, time) {
  const sheet = new Sheet(await call("GET", `recordings/${id}`), signal);
  const bench = new Bench(sheet);
  const [typing, cues, speakers, columns] = [
    new Typing(bench),
    new Cues(bench),
    new Speakers(bench),
    new Columns(bench),
  ];
  const [transcript, picture] = [
    new Transcript(bench, (own) => speakers.choose(own)),
    new Picture(bench, cues),
  ];
  // A touch screen's keyboard would cover the candidates.
  const refocus = () =>
    matchMedia("(pointer: coarse)").matches || typing.input.focus({ preventScroll: true });
  const find = findBar(bench, refocus);
  const table = commands(bench, typing, {
    find: find.open,
    speaker: (number) => speakers.switch(number),
    cues,
  });
  const showCues = (/** @type {boolean} */ isOn) => ((cues.isOn = isOn), cues.load());
  const subtitles = button(t("字幕", "Subtitles"), () => showCues(!cues.isOn), "quiet");
  cues.listeners.push(() => (subtitles.ariaPressed = String(cues.isOn)));
  const { disfluencies } = bench;
  const clean = button(
    t("去口头语", "Clean"),
    () => disfluencies.toggle(),
    "quiet",
    t(
      "划掉导出时会去掉的语气词和重复",
      "Strike out the fillers and stutters that exports will leave out",
    ),
  );
  sheet.listeners.push(() => (clean.ariaPressed = String(disfluencies.isOn)));
  const top = header(bench, [
    button(t("查找", "Find"), find.open, "quiet", "Ctrl+F"),
    button(t("说话人", "Speakers"), () => speakers.showPanel(), "quiet"),
    button(t("术语", "Terms"), () => showGuidance(id), "quiet"),
    button(t("已学到的", "Learned"), showLearned, "quiet"),
    clean,
    subtitles,
    button(t("导出", "Export"), () => showExport(sheet)),
    button("?", () => showHelp(table), "quiet", t("快捷键", "Keys")),
  ]);
  const press = listenToKeys(bench, typing, table);
  const dock = h(
    "footer",
    "dock",
    new Waveform(bench, cues).canvas,
    columns.strip,
    h("div", "choosing", typing.input, columns.bar),
    transport(bench, press),
  );
  const page = h(
    "div",
    "workbench",
    ...top,
    find.element,
    h("div", "middle", transcript.element, picture.element),
    dock,
  );
  page.onclick = ({ target }) => {
    const isTaken =
      target instanceof Element &&
      (target.closest("input, select, .find") || document.activeElement?.closest(".find, dialog"));
    if (!isTaken && getSelection()?.isCollapsed !== false) refocus();
  };
  page.onchange = ({ target }) => target instanceof HTMLSelectElement && refocus();
  document.addEventListener(
    "close",
    () => setTimeout(() => document.querySelector("dialog[open]") || refocus()),
    { capture: true, signal },
  );
  await sheet.load();
  if (signal.aborted) return;
  bench.editing.start();
  fill(view, page);
  const first = sheet.ordered.find((each) => !each.confirmed) ?? sheet.ordered[0];
  if (first) bench.cursor.go(first);
  const found = time === undefined ? undefined : sheet.at(time + 0.01);
  if (found && time !== undefined) {
    bench.cursor.go(
      found,
      found.cells.find((cell) => cell.written && cell.end > time + 0.01),
    );
    bench.player.play(Math.max(time - LEAD_IN, 0));
  }
  refocus();
  bench.levels.follow();
  if (await picture.load()) await showCues(true);
}
