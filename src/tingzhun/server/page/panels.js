// The dialogs for a recording's terms and topic and for exports.

import { address, call, checked } from "./api.js";
import { cueStyle } from "./cues.js";
import { button, choice, dialog, field, h, singleButton, toast } from "./dom.js";
import { outbox } from "./outbox.js";
import { prefer, preferred, t } from "./preferences.js";

/** @import { Server } from "./api.js" */
/** @import { Sheet } from "./sheet.js" */

/** @param {Server} server */
export const domainOptions = (server) => [
  ["", t("无", "None")],
  ...server.domains.map((name) => [name]),
];

export const numberForms = () => [
  ["digits", t("阿拉伯数字", "In digits")],
  ["spoken", t("汉字", "As spoken")],
];

/** A choice that is remembered.
 * @param {string} name @param {string[][]} options @param {() => unknown} [changed] */
export function setting(name, options, changed, usual = "") {
  return choice(options, preferred(name, usual), (value) => {
    prefer(name, value);
    changed?.();
  });
}

/** @param {number} recording */
export async function showGuidance(recording) {
  const path = `recordings/${recording}`;
  const [server, now] = await Promise.all([call("GET", "server"), call("GET", path)]);
  const options = domainOptions(server);
  const isOffered = options.some(([name]) => name === (now.domain ?? ""));
  const domain = choice(isOffered ? options : [...options, [now.domain]], now.domain ?? "");
  const numbers = choice(numberForms(), now.numbers);
  const problems = h("p", "fault");
  /** @param {"terms" | "topic"} kind @param {string} placeholder */
  const area = (kind, placeholder) => {
    const text = h("textarea", { value: now[kind], rows: 5, placeholder });
    const chooser = h("input", { type: "file", hidden: true });
    chooser.onchange = async () => {
      const file = chooser.files?.[0];
      const read = file && (await call("POST", "texts", { kind, name: file.name }, file));
      chooser.value = "";
      if (!read) return;
      text.value = await joined(kind, text.value, read.text);
      problems.textContent = read.problems.join("\n");
    };
    return {
      text,
      load: h(
        "div",
        "",
        button(t("从文件读入…", "Read from a file…"), () => chooser.click(), "small"),
        chooser,
      ),
    };
  };
  const terms = area("terms", t("每行一个人名、地名或术语", "A name or term on each line"));
  const topic = area(
    "topic",
    t("议程、幻灯片或上次的纪要", "An agenda, slides or earlier minutes"),
  );
  const apply = async () => {
    const pack = domain.value === (now.domain ?? "") ? {} : { domain: domain.value };
    const texts = { terms: terms.text.value, topic: topic.text.value };
    const form = numbers.value === now.numbers ? {} : { numbers: numbers.value };
    const mine = Object.values(texts).join("\n");
    problems.textContent = t("等待服务器，内容已保留", "Kept, and waiting for the server");
    const result = await outbox.request(["PATCH", path, {}, { ...pack, ...form, ...texts }], mine);
    problems.textContent = "";
    if (!result) return;
    problems.textContent = result.problems.join("\n");
    if (!result.problems.length) box.close();
    toast(t("正在重新搜索未确认的句子", "Searching the unconfirmed utterances again"));
  };
  const box = dialog(
    t("术语和主题", "Terms and topic"),
    field(t("领域包", "Domain pack"), domain),
    field(t("数字", "Numbers"), numbers),
    field(t("术语", "Terms"), terms.text),
    terms.load,
    field(t("主题", "Topic"), topic.text),
    topic.load,
    problems,
    singleButton(t("应用", "Apply"), apply, "primary"),
  );
}

/** Add a file's text to what is in its box. Only the server can join tables of terms.
 * @param {"terms" | "topic"} kind @param {string} present @param {string} added */
async function joined(kind, present, added) {
  if (!present.trim() || present.trim() === added.trim()) return added;
  if (kind === "topic") return `${present.trimEnd()}\n${added}`;
  return (await call("POST", "term-lists", {}, { texts: [present, added] })).text;
}

/** @param {Sheet} sheet */
export function showExport(sheet) {
  const { id: recording, state } = sheet.recording;
  const styleChanged = () => sheet.redraw();
  /** @param {string} format */
  const save = async (format) => {
    if (outbox.obstacle) throw outbox.obstacle;
    await outbox.emptied();
    const query = { format, times: preferred("times", "false"), ...cueStyle() };
    const answer = await checked(address(`recordings/${recording}/export`, query));
    const download = decodeURIComponent(
      answer.headers.get("Content-Disposition")?.split("''")[1] ?? "",
    );
    const href = URL.createObjectURL(await answer.blob());
    h("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  /** @param {keyof ReturnType<typeof cueStyle>} name @param {Partial<HTMLInputElement>} range */
  const number = (name, range) => {
    const input = h("input", { type: "number", required: true, value: cueStyle()[name], ...range });
    input.onchange = () => input.reportValidity() && (prefer(name, input.value), styleChanged());
    return input;
  };
  const formats = [
    ["docx", t("会议纪要", "Minutes")],
    ["md", t("Markdown 纪要", "Minutes")],
    ["txt", t("纯文本", "Text")],
    ["srt", t("字幕", "Subtitles")],
    ["vtt", t("网页字幕", "Web subtitles")],
    ["ass", t("带样式的字幕", "Styled subtitles")],
    ["lrc", t("歌词格式", "Lyrics")],
    ["mkv", t("带字幕的视频", "Subtitled video")],
    ["mp4", t("带字幕的视频", "Subtitled video")],
    ["json", t("含候选字", "With candidates")],
    ["manifest", t("训练数据", "Training data")],
  ];
  dialog(
    t("导出", "Export"),
    state !== "complete" &&
      h(
        "p",
        "note",
        t(
          "识别还没有完成，导出的只是目前已有的文字",
          "Recognition has not finished, so an export has only the text so far",
        ),
      ),
    h(
      "div",
      "formats",
      ...formats.map(([format, label]) =>
        h(
          "button",
          { value: format, onclick: () => save(format) },
          h("strong", "", format.replace("manifest", "zip")),
          h("small", "", label),
        ),
      ),
    ),
    h(
      "div",
      "pairs",
      field(
        t("字形", "Script"),
        setting(
          "script",
          [
            ["simplified", t("简体", "Simplified")],
            ["traditional", t("繁體", "Traditional")],
          ],
          styleChanged,
        ),
      ),
      field(
        t("口头语", "Fillers"),
        setting(
          "style",
          [
            ["verbatim", t("保留", "Keep")],
            ["clean", t("去掉", "Leave out")],
          ],
          styleChanged,
        ),
      ),
      field(
        t("纪要里的时间", "Times in minutes"),
        setting("times", [
          ["false", t("不写", "Leave out")],
          ["true", t("每段都写", "For each paragraph")],
        ]),
      ),
    ),
    h("h3", "", t("字幕", "Subtitles")),
    h(
      "div",
      "pairs",
      field(t("每行字数", "Line width"), number("line_width", { min: "1", max: "200" })),
      field(
        t("最短时长（秒）", "Least duration (s)"),
        number("least_duration", { min: "0", max: "10", step: "0.1" }),
      ),
      field(
        t("标点", "Punctuation"),
        setting(
          "punctuation",
          [
            ["keep", t("保留", "Keep")],
            ["trim", t("去掉行尾的", "Not at line ends")],
            ["none", t("换成空格", "Spaces instead")],
          ],
          styleChanged,
        ),
      ),
      field(
        t("说话人", "Speakers"),
        setting(
          "cue_speakers",
          [
            ["false", t("不显示", "Leave out")],
            ["true", t("显示", "Show")],
          ],
          styleChanged,
        ),
      ),
    ),
  );
}
