// What corrections have taught: telling of it at once, listing it, and putting it right.

import { accentChoice } from "./accents.js";
import { call } from "./api.js";
import { button, dialog, fill, h, onEnter, singleButton, toast } from "./dom.js";
import { outbox } from "./outbox.js";
import { t } from "./preferences.js";

/** @import { Speaker } from "./speakers.js" */
/** @typedef {{text: string, aliases: string[]}} Word its aliases are its other boundaries */

/** Those of the last confirmation that taught any. @type {Word[]} */
let latest = [];

/** @param {Word[]} [words] */
export function announceWords(words = []) {
  if (!words.length) return;
  latest = words;
  const texts = words.map(({ text }) => text).join(t("、", ", "));
  document.querySelector(".toast:has(.mend)")?.remove();
  toast(
    t(`已学会：${texts}`, `Learned: ${texts}`),
    singleButton(t("更改 Alt+L", "Change Alt+L"), mendLatest, "small mend"),
  );
}

export function mendLatest() {
  if (!latest.length) return toast(t("刚才没有学到新词", "No word has just been learned"));
  showWords(latest, () => {});
}

/** @param {Word} word */
const forgetWord = ({ text }) => outbox.request(["DELETE", "words", { text }]);

/** @param {Word[]} words @param {() => unknown} changed */
function showWords(words, changed) {
  const rows = words.map((word, index) => {
    const input = h("input", { value: word.text, autofocus: !index, ariaLabel: word.text });
    /** @param {string} to is empty to forget it */
    const settle = (to) => {
      if (row.hidden) return;
      row.hidden = true;
      const change = { text: word.text, to };
      (to ? outbox.request(["PUT", "words", {}, change], to) : forgetWord(word)).then((answer) => {
        if (answer === undefined) return;
        const instead = to ? { text: to, aliases: [] } : [];
        latest = latest.flatMap((each) => (each.text === word.text ? instead : each));
        changed();
      });
      const next = rows.find((each) => !each.hidden);
      if (next) next.querySelector("input")?.focus();
      else box.close();
    };
    onEnter(input, () => settle(input.value.trim()));
    const row = h(
      "div",
      "line",
      input,
      ...word.aliases.map((each) => singleButton(each, () => settle(each), "small")),
      singleButton(t("忘记", "Forget"), () => settle(""), "small"),
    );
    return row;
  });
  const hint = t(
    "改成完整的词再按回车，或选另一种划分。",
    "Type the whole word and press Enter, or choose another boundary.",
  );
  const box = dialog(t("学到的词", "The learned word"), h("p", "hint", hint), ...rows);
}

export async function showLearned() {
  const body = h("div", "stack");
  const render = async () => {
    /** @type {[Word[], Speaker[]]} */
    const [words, speakers] = await Promise.all([call("GET", "words"), call("GET", "speakers")]);
    const forget = (/** @type {string} */ name) =>
      confirm(
        t(
          `忘记 ${name}？录音会保留，但不再带这个名字。`,
          `Forget ${name}? Recordings stay, without the name.`,
        ),
      ) && outbox.request(["DELETE", "speakers", { name }]).then(render);
    fill(
      body,
      h("h3", "", t("从改正中学到的词", "Words from your corrections")),
      h(
        "div",
        "chips",
        ...words.map((word) =>
          h(
            "span",
            "chip",
            button(word.text, () => showWords([word], render), "quiet", t("更改", "Change")),
            button("✕", () => forgetWord(word).then(render), "quiet", t("忘记", "Forget")),
          ),
        ),
      ),
      !words.length &&
        h(
          "p",
          "hint",
          t(
            "改正一个词并确认该句，它就会出现在这里。",
            "Correct a word and confirm its utterance, and it appears here.",
          ),
        ),
      h("h3", "", t("说话人", "Speakers")),
      ...speakers.map((each) =>
        h(
          "div",
          "line",
          h("strong", "grow", each.name),
          accentChoice(each),
          h("small", "", t(`已确认 ${each.confirmed} 句`, `${each.confirmed} confirmed`)),
          button(t("忘记", "Forget"), () => forget(each.name), "small"),
        ),
      ),
      !speakers.length &&
        h(
          "p",
          "hint",
          t(
            "给说话人起个名字，下次就能认出来。",
            "Name a speaker, and the voice is known next time.",
          ),
        ),
    );
  };
  await render();
  dialog(t("已学到的", "What has been learned"), body);
}
