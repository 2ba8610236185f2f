// The list of recordings, and the two ways to make one.

import { call } from "./api.js";
import {
  button,
  choice,
  clock,
  dialog,
  field,
  fill,
  h,
  onEnter,
  singleButton,
  sleep,
  toast,
} from "./dom.js";
import { findHits, hitRows } from "./hits.js";
import { domainOptions, numberForms, setting } from "./panels.js";
import { showLearned } from "./learned.js";
import { prefer, preferenceButtons, preferred, t } from "./preferences.js";
import { recorder } from "./recorder.js";
import { speakerCounts } from "./speakers.js";
import { addFile, timeLeft, uploads } from "./uploads.js";

/** @import { Recording, Server } from "./api.js" */

const TYPING_PAUSE = 150; // milliseconds

/** It is still there when the operator comes back from a line that was found. */
let sought = "";

/** @param {HTMLElement} view @param {AbortSignal} signal */
export async function showLibrary(view, signal) {
  /** @type {Server} */
  const server = await call("GET", "server");
  const list = h("div", "recordings");
  const search = h("input", {
    type: "search",
    placeholder: t("搜索名称和内容", "Search names and text"),
    value: sought,
    oninput: () => find(),
  });
  const offline = h(
    "p",
    { className: "note", hidden: true },
    t("连不上服务器，正在重试", "The server cannot be reached. Trying again"),
  );
  /** They are kept, or a click could fall between two of them. @type {Map<string, ReturnType<typeof card>>} */
  const cards = new Map();
  let [isTrash, shown, request] = [false, "", 0];
  const lines = h("div", "hits");
  let isAnswered = true;
  const find = async () => {
    const words = (sought = search.value);
    await sleep(TYPING_PAUSE);
    if (words !== search.value) return;
    const hits = await findHits(isTrash ? "" : words);
    if (words !== search.value) return;
    isAnswered = Boolean(hits);
    fill(lines, ...hitRows(hits ?? []));
    await refresh();
  };
  const refresh = async () => {
    const own = (request += 1);
    /** @type {Recording[] | undefined} */
    const all = await call("GET", "recordings", {
      trashed: isTrash,
      search: isTrash ? search.value : "",
    }).catch(() => undefined);
    if (own !== request) return;
    offline.hidden = Boolean(all);
    if (!all) return;
    const inName = search.value.trim().toLowerCase();
    const found = all.filter(({ name }) => isTrash || name.toLowerCase().includes(inName));
    const elements = found.map((each) => {
      const key = `${each.id} ${isTrash}`;
      const made = cards.get(key) ?? card(each.id, isTrash, refresh);
      cards.set(key, made);
      return made(each);
    });
    const state = JSON.stringify([
      found.map(({ id }) => id),
      isTrash,
      Boolean(search.value),
      lines.hasChildNodes(),
    ]);
    if (state === shown) return;
    shown = state;
    trash.textContent = isTrash ? t("返回", "Back") : t("回收站", "Trash");
    const nothing = search.value
      ? t("没有找到。", "Nothing found.")
      : isTrash
        ? t("回收站是空的。", "The trash is empty.")
        : t("还没有录音。", "No recordings yet.");
    const empty = () =>
      confirm(t("永久删除回收站里的录音？", "Delete these for good?")) &&
      call("DELETE", "trash").then(refresh);
    fill(
      list,
      ...elements,
      !found.length && !lines.hasChildNodes() && h("p", "hint", nothing),
      isTrash &&
        found.length > 0 &&
        !search.value &&
        button(t("清空回收站", "Empty the trash"), empty),
    );
  };
  const trash = button("", () => ((isTrash = !isTrash), refresh(), find()), "quiet");
  const options = {
    domain: setting("domain", domainOptions(server)),
    speakers: choice(
      [...speakerCounts(), ["split", t("按声道", "By channel")]],
      preferred("speakers", "").replace("split", ""),
      // Channels are one file's, and say nothing of the next.
      (value) => value !== "split" && prefer("speakers", value),
    ),
    // It is one file's too, and so is not remembered.
    track: choice(
      [["", t("有人说话的", "The one with speech")], ...[..."123456"].map((each) => [each])],
      "",
    ),
    numbers: setting("numbers", numberForms()),
    proposer: setting(
      "proposer",
      [...server.proposers.map((name) => [name]), ["", "Whisper"]],
      undefined,
      server.proposers[0],
    ),
  };
  const shared = () => ({
    domain: options.domain.value || null,
    proposer: options.proposer.value || null,
    numbers: options.numbers.value,
  });
  /** @param {File[]} files */
  const add = async (files) => {
    const { value } = options.speakers;
    // Automatic is left to the server, whose models may not tell voices apart.
    const counted = value === "auto" ? {} : { speakers: value };
    const speakers = value === "split" ? { channels: "split" } : counted;
    const send = (/** @type {File} */ file) =>
      addFile(
        file,
        { ...shared(), ...speakers, track: options.track.value },
        server.max_upload_bytes,
      );
    const added = await Promise.all(files.map(send));
    if (files.length === 1 && added[0] && !signal.aborted) location.hash = `#/${added[0].id}`;
  };
  const chooser = h("input", { type: "file", multiple: true, hidden: true });
  chooser.onchange = () => {
    add([...(chooser.files ?? [])]);
    chooser.value = "";
  };
  addEventListener("drop", (event) => add([...(event.dataTransfer?.files ?? [])]), { signal });
  const record = async () => {
    const recording = recorder.recording ?? (await recorder.start(shared()));
    if (recording) location.hash = `#/${recording}`;
  };
  if (signal.aborted) return;
  document.title = "听准 Tingzhun";
  fill(
    view,
    h(
      "header",
      "",
      h("img", { src: "page/icon.svg", alt: "", width: 26, height: 26 }),
      h("h1", "grow", "听准 Tingzhun"),
      button(t("试问领域包", "Ask a pack"), () => (location.hash = "#/ask"), "quiet"),
      button(t("已学到的", "Learned"), showLearned, "quiet"),
      ...preferenceButtons(),
    ),
    offline,
    h(
      "main",
      "library",
      h(
        "section",
        "drop",
        h("h2", "", t("把音频或视频拖到这里", "Drop audio or video here")),
        h(
          "p",
          "hint",
          t(
            "识别一开始就可以校对。",
            "You can start correcting as soon as the first words appear.",
          ),
        ),
        h(
          "div",
          "line",
          button(t("选择文件", "Choose files"), () => chooser.click(), "primary"),
          button(t("● 实时录音", "● Record live"), record),
          chooser,
        ),
        h(
          "div",
          "pairs",
          field(t("领域包", "Domain pack"), options.domain),
          field(t("说话人", "Speakers"), options.speakers),
          field(t("音轨", "Audio track"), options.track),
          field(t("数字", "Numbers"), options.numbers),
          field(
            t("实时录音的声音", "Live sound"),
            setting("source", [
              ["", t("麦克风", "Microphone")],
              ["computer", t("麦克风和电脑", "Microphone and computer")],
            ]),
          ),
          field(
            t("实时分段", "Live segment"),
            setting(
              "segment",
              ["0.05", "0.1", "0.2", "0.5", "1"].map((each) => [each, `${each} s`]),
              undefined,
              "0.1",
            ),
          ),
          server.proposers.length > 0 && field(t("初稿来自", "Proposer"), options.proposer),
        ),
      ),
      uploads,
      h("div", "line", search, trash),
      list,
      lines,
    ),
  );
  if (sought) find();
  await refresh();
  while (await sleep(1000).then(() => !signal.aborted)) await (isAnswered ? refresh() : find());
}

/** @param {Recording} recording */
export function progressText(recording) {
  const { state, reached, length, confirmed, utterances, ahead, seconds_left: left } = recording;
  if (state === "live") return t("录音中", "Live");
  if (state === "stopped") return t("识别未完成", "Unfinished");
  if (state === "complete")
    return t(`已确认 ${confirmed}/${utterances}`, `${confirmed}/${utterances} confirmed`);
  if (ahead) return t(`排队中，前面还有 ${ahead} 个`, `Queued behind ${ahead}`);
  const share = length && reached ? ` ${Math.floor((100 * reached) / length)}%` : "…";
  return t(`识别中${share}`, `Recognising${share}`) + (left === null ? "" : ` · ${timeLeft(left)}`);
}

/**
 * @param {number} id @param {boolean} isTrashed @param {() => unknown} refresh
 * @returns {(recording: Recording) => HTMLElement} brings it up to date
 */
function card(id, isTrashed, refresh) {
  const path = `recordings/${id}`;
  const [title, details, fault, progress] = [
    h("strong"),
    h("small"),
    h("small", "fault"),
    h("progress"),
  ];
  const restore = () => call("POST", `${path}/restore`).then(refresh);
  const remove = async () => {
    await call("DELETE", path).then(refresh);
    toast(
      t(`${title.textContent} 已移到回收站`, `${title.textContent} is in the trash`),
      singleButton(t("撤销", "Undo"), restore, "small"),
    );
  };
  const rename = () => {
    const input = h("input", { value: title.textContent ?? "", autofocus: true });
    const save = () =>
      call("PATCH", path, {}, { name: input.value }).then(() => (box.close(), refresh()));
    const box = dialog(t("重命名", "Rename"), input, button(t("确定", "Rename"), save, "primary"));
    input.select();
    onEnter(input, save);
  };
  const element = h(
    "div",
    "card",
    h("a", isTrashed ? "grow" : { className: "grow", href: `#/${id}` }, title, details, fault),
    ...(isTrashed
      ? [singleButton(t("恢复", "Restore"), restore)]
      : [
          progress,
          button(t("重命名", "Rename"), rename, "quiet"),
          singleButton(t("删除", "Delete"), remove, "quiet"),
        ]),
  );
  let shown = "";
  return (recording) => {
    if (shown === (shown = JSON.stringify(recording))) return element;
    const { name, added, length, note, state, reached, confirmed, utterances } = recording;
    const date = new Date(`${added.replace(" ", "T")}Z`).toLocaleString(t("zh-CN", "en-GB"), {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const parts = [date, length && clock(length), !isTrashed && progressText(recording)];
    fill(title, name).title = name;
    fill(details, parts.filter(Boolean).join(" · "));
    fill(fault, note).hidden = !note;
    progress.value =
      (state === "recognising" ? reached / (length ?? Infinity) : confirmed / utterances) || 0;
    return element;
  };
}
