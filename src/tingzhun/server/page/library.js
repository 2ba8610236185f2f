// The list of recordings, and the two ways to make one.

import { call, upload } from "./api.js";
import { button, clock, dialog, field, fill, h, onEnter, sleep, toast } from "./dom.js";
import { Microphone } from "./microphone.js";
import { domainOptions, setting, showLearned } from "./panels.js";
import { preferenceButtons, preferred, t } from "./preferences.js";
import { speakerCounts } from "./speakers.js";

/** @import { Recording, Server } from "./api.js" */

/** Outside the view, since uploads go on when it is left. */
export const uploads = h("div", "stack");

/** @param {HTMLElement} view @param {AbortSignal} signal */
export async function showLibrary(view, signal) {
  /** @type {Server} */
  const server = await call("GET", "server");
  const list = h("div", "recordings");
  const search = h("input", {
    type: "search",
    placeholder: t("搜索名称和内容", "Search names and text"),
    oninput: () => refresh(),
  });
  let [isTrash, shown, request] = [false, "", 0];
  const refresh = async () => {
    const own = (request += 1);
    /** @type {Recording[]} */
    const found = await call("GET", "recordings", { search: search.value, trashed: isTrash });
    const state = JSON.stringify([found, isTrash, Boolean(search.value)]);
    if (own !== request || state === shown) return;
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
      ...found.map((each) => card(each, isTrash, refresh)),
      !found.length && h("p", "hint", nothing),
      isTrash &&
        found.length > 0 &&
        !search.value &&
        button(t("清空回收站", "Empty the trash"), empty),
    );
  };
  const trash = button("", () => ((isTrash = !isTrash), refresh()), "quiet");
  const options = {
    domain: setting("domain", domainOptions(server)),
    speakers: setting("speakers", [...speakerCounts(), ["split", t("按声道", "By channel")]]),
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
  });
  /** @param {File[]} files */
  const add = async (files) => {
    const { value } = options.speakers;
    // Automatic is left to the server, whose models may not tell voices apart.
    const counted = value === "auto" ? {} : { speakers: value };
    const speakers = value === "split" ? { channels: "split" } : counted;
    const added = await sendAll(files, { ...shared(), ...speakers }, server.max_upload_bytes);
    if (files.length === 1 && added[0] && !signal.aborted) location.hash = `#/${added[0].id}`;
  };
  const chooser = h("input", { type: "file", multiple: true, hidden: true });
  chooser.onchange = () => add([...(chooser.files ?? [])]).finally(() => (chooser.value = ""));
  addEventListener("drop", (event) => add([...(event.dataTransfer?.files ?? [])]), { signal });
  const record = async () => {
    location.hash = `#/${Microphone.current?.recording ?? (await Microphone.start({ ...shared(), segment: segmentLength() }))}`;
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
      button(t("已学到的", "Learned"), showLearned, "quiet"),
      ...preferenceButtons(),
    ),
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
    ),
  );
  await refresh();
  while (await sleep(1000).then(() => !signal.aborted))
    if (!search.value) await refresh().catch(() => {});
}

export const segmentLength = () => Number(preferred("segment", "0.1"));

/** @param {File[]} files @param {Record<string, unknown>} options @param {number} most */
async function sendAll(files, options, most) {
  const rows = files.map((file) =>
    uploads.appendChild(
      h("div", "card", h("span", "grow", file.name), h("progress", { value: 0 })),
    ),
  );
  const added = [];
  for (const [index, file] of files.entries()) {
    try {
      if (file.size > most)
        throw new Error(
          t(`${file.name}：超过 ${most / 1e9} GB`, `${file.name}: larger than ${most / 1e9} GB`),
        );
      added.push(
        await upload(file, options, (value) => Object.assign(rows[index].children[1], { value })),
      );
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      toast(message.includes(file.name) ? message : `${file.name}: ${message}`);
    }
    rows[index].remove();
  }
  return added;
}

/** @param {Recording} recording */
export function progressText({ state, reached, length, confirmed, utterances }) {
  const share = length && reached ? ` ${Math.floor((100 * reached) / length)}%` : "…";
  const tally = t(`已确认 ${confirmed}/${utterances}`, `${confirmed}/${utterances} confirmed`);
  if (state === "recognising") return t(`识别中${share}`, `Recognising${share}`);
  return state === "stopped"
    ? t("识别未完成", "Unfinished")
    : state === "live"
      ? t("录音中", "Live")
      : tally;
}

/** @param {Recording} recording @param {boolean} isTrashed @param {() => unknown} refresh */
function card(recording, isTrashed, refresh) {
  const { id, name, added, length, note, confirmed, utterances } = recording;
  const path = `recordings/${id}`;
  const restore = () => call("POST", `${path}/restore`).then(refresh);
  const remove = async () => {
    await call("DELETE", path).then(refresh);
    toast(
      t(`${name} 已移到回收站`, `${name} is in the trash`),
      button(t("撤销", "Undo"), restore, "small"),
    );
  };
  const rename = () => {
    const input = h("input", { value: name, autofocus: true });
    const save = () =>
      call("PATCH", path, {}, { name: input.value }).then(() => (box.close(), refresh()));
    const box = dialog(t("重命名", "Rename"), input, button(t("确定", "Rename"), save, "primary"));
    input.select();
    onEnter(input, save);
  };
  const date = new Date(`${added.replace(" ", "T")}Z`).toLocaleString(t("zh-CN", "en-GB"), {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return h(
    "div",
    "card",
    h(
      "a",
      isTrashed ? "grow" : { className: "grow", href: `#/${id}` },
      h("strong", "", name),
      h(
        "small",
        "",
        [date, length && clock(length), !isTrashed && progressText(recording)]
          .filter(Boolean)
          .join(" · "),
      ),
      note && h("small", "fault", note),
    ),
    !isTrashed && h("progress", { value: confirmed, max: utterances || 1 }),
    ...(isTrashed
      ? [button(t("恢复", "Restore"), restore)]
      : [
          button(t("重命名", "Rename"), rename, "quiet"),
          button(t("删除", "Delete"), remove, "quiet"),
        ]),
  );
}
