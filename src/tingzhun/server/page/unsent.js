// What the operator is told and asked about changes that the server has not taken.

import { Refusal } from "./api.js";
import { button, dialog, fill, h, singleButton, sleep, toast } from "./dom.js";
import { outbox } from "./outbox.js";
import { t } from "./preferences.js";

/** @import { Entry } from "./outbox.js" */

const OTHER_WORKSPACE = 412;

/** Fill the banner, which shows while changes wait for another cause than a lost connection.
 * @param {HTMLElement} banner */
export function showSetbacks(banner) {
  const [message, listed] = setback();
  banner.hidden = !listed.length;
  const state = `${listed.length} ${message}`;
  if (banner.dataset.state === state) return;
  banner.dataset.state = state;
  fill(
    banner,
    message,
    button(t("查看", "Show"), () => showEntries([...listed]), "small"),
  );
}

/** @returns {[string, Entry[]]} a cause, and the entries that wait because of it */
function setback() {
  const { obstacle, entries, stranded, isAtRisk } = outbox;
  const elsewhere = t(
    "有修改属于另一个工作区。在此地址打开它，修改就会发出",
    "Some edits belong to another workspace. They are sent once it is served at this address",
  );
  if (obstacle && isAtRisk)
    return [
      t(
        "浏览器的存储已满，修改发出前请勿关闭本页",
        "The browser's storage is full: keep this page open until it has sent your edits",
      ),
      entries,
    ];
  if (!(obstacle instanceof Refusal)) return [elsewhere, stranded];
  if (obstacle.status === OTHER_WORKSPACE) return [elsewhere, entries];
  return [t("尚未保存，正在重试：", "Not saved yet, trying again: ") + obstacle.message, entries];
}

/** @param {Entry[]} entries */
function showEntries(entries) {
  const lines = entries.map((entry) => {
    const line = h(
      "div",
      "line",
      h("p", "sample grow", textOf(entry) || t("（没有文字）", "(no text)")),
    );
    const discard = () => {
      outbox.discard(entry);
      line.remove();
    };
    line.append(singleButton(t("丢弃", "Discard"), discard, "small"));
    return line;
  });
  dialog(t("未发出的修改", "Edits that have not been sent"), ...lines);
}

/** @param {Entry} entry */
const textOf = ({ mine, edit }) => mine ?? edit?.text ?? edit?.seen ?? "";

/** Tell of a final refusal. Typed text is shown until the operator has decided about it.
 * @param {Entry} entry @param {Refusal} refusal @returns {Promise<Entry | void>} */
export async function askAboutRefusal(entry, refusal) {
  const { edit } = entry;
  const theirs = refusal.body?.utterances?.map((/** @type {any} */ each) => each.text).join("");
  if (theirs && edit?.operation === "confirm")
    return toast(
      t(
        `未确认，这句话已在别处改为：${theirs}`,
        `Not confirmed. It was changed elsewhere, to: ${theirs}`,
      ),
    );
  if (refusal.body?.theirs) {
    const keep = t("保留这个", "Keep this");
    const answer = await decide(
      t("这几个字在别处也被改过", "These characters were also edited elsewhere"),
      [
        { title: t("别处的", "Elsewhere"), text: theirs, answers: [keep] },
        { title: t("这里的", "Here"), text: textOf(entry), answers: [keep] },
      ],
    );
    return answer === 1 ? { ...entry, edit: { ...edit, overrules: true } } : undefined;
  }
  if (!(edit ? edit.text : entry.mine)) return toast(refusal.message);
  const answers = [t("重试", "Try again"), t("丢弃", "Discard")];
  const side = { title: refusal.message, text: textOf(entry), answers };
  return (await decide(t("这处修改没有保存", "This edit was not saved"), [side]))
    ? undefined
    : entry;
}

/**
 * Show texts side by side until one of their buttons is pressed.
 * @param {string} heading @param {{title: string, text: string, answers: string[]}[]} sides
 * @returns {Promise<number>} which of all the buttons it was
 */
async function decide(heading, sides) {
  // Taking the focus would end a composition, and write its pinyin into the text.
  while (document.querySelector(".typing:focus:not(:placeholder-shown, [data-box])"))
    await sleep(100);
  return new Promise((resolve) => {
    let count = 0;
    const answering = (/** @type {string} */ label) => {
      const answer = String(count++);
      return singleButton(label, () => box.close(answer));
    };
    const box = dialog(
      heading,
      ...sides.map(({ title, text, answers }) =>
        h(
          "section",
          "side",
          h("h3", "", title),
          h("p", "sample", text),
          h("div", "line", ...answers.map(answering)),
        ),
      ),
    );
    box.classList.add("clash");
    // No stray key may throw a text away.
    /** @type {HTMLElement} */ (document.activeElement).blur();
    box.onclose = () => resolve(box.returnValue ? Number(box.returnValue) : decide(heading, sides));
  });
}
