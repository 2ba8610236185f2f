// Who speaks: naming the machine's speakers, merging them, and their accent and gender.

import { call } from "./api.js";
import { button, choice, dialog, fill, h, onEnter } from "./dom.js";
import { outbox } from "./outbox.js";
import { speakerName, t } from "./preferences.js";

/** @import { Utterance } from "./cells.js" */
/** @import { Bench } from "./workbench.js" */
/** @typedef {{name: string, accent: string | null, gender: string | null, confirmed: number}} Speaker */

export class Speakers {
  /** Each keeps its number while the page is open. @type {string[]} */
  #numbered = [];

  /** @param {Bench} bench */
  constructor(bench) {
    this.bench = bench;
  }

  get #labels() {
    const now = this.bench.sheet.labels();
    return (this.#numbered = [...new Set([...this.#numbered, ...now])]);
  }

  /** To the speaker of that number, or else to the next one.
   * @param {number} [number] */
  async switch(number) {
    const { utterance } = this.bench.cursor;
    const labels = this.#labels;
    if (!utterance) return;
    const name = labels[number ?? (labels.indexOf(utterance.label ?? "") + 1) % labels.length];
    if (name && (number !== undefined || name !== utterance.label)) this.#set(utterance, name);
    else await this.choose(utterance);
  }

  /** @param {Utterance} utterance */
  async choose(utterance) {
    const set = (/** @type {string} */ name) =>
      name.trim() && (box.close(), this.#set(utterance, name.trim()));
    const input = h("input", {
      autofocus: true,
      placeholder: t("新名字，回车确定", "A new name, then Enter"),
    });
    onEnter(input, () => set(input.value));
    const chips = h("div", "chips");
    const offer = (/** @type {string[]} */ names) =>
      fill(chips, ...names.map((name) => button(speakerName(name), () => set(name))));
    offer(this.#labels);
    const box = dialog(
      t("这句是谁说的？", "Who says this?"),
      h("p", "sample", utterance.text),
      chips,
      input,
    );
    const others = (await knownSpeakers()).filter(({ name }) => !this.#labels.includes(name));
    if (others.length) offer([...this.#labels, ...others.map(({ name }) => name)]);
  }

  async showPanel() {
    const { sheet, editing } = this.bench;
    const list = h("div", "stack");
    const render = async () => {
      const known = await knownSpeakers();
      const labels = sheet.ordered.some((each) => !each.label)
        ? [...this.#labels, null]
        : this.#labels;
      fill(
        list,
        ...labels.map((label, number) => {
          const count = sheet.ordered.filter((each) => each.label === label).length;
          const input = h("input", {
            value: label ? speakerName(label) : "",
            placeholder: t("未标注的句子", "Unlabelled utterances"),
          });
          input.onchange = async () => {
            const name =
              this.#labels.find((each) => speakerName(each) === input.value.trim()) ??
              input.value.trim();
            if (name) this.#numbered = this.#numbered.map((each) => (each === label ? name : each));
            if (name) await editing.send({ operation: "name_speaker", old: label, text: name });
            await render();
          };
          onEnter(input, () => input.blur());
          const traits = traitChoices(known.find((each) => each.name === label));
          return h(
            "div",
            "line",
            h("kbd", "", label && number < 10 ? `Alt+${(number + 1) % 10}` : "–"),
            input,
            ...traits,
            h("small", "", t(`${count} 句`, `${count}×`)),
          );
        }),
      );
    };
    await render();
    const counts = [["", t("重新区分说话人…", "Tell speakers apart again…")], ...speakerCounts()];
    const again = choice(counts, "", async (speakers) => {
      again.disabled = true;
      await outbox.emptied();
      await call("PATCH", `recordings/${sheet.recording.id}`, {}, { speakers }).finally(() =>
        box.close(),
      );
      this.#numbered = [];
    });
    const hint = t(
      "改一次名字，全文生效；改成另一位的名字即合并。",
      "A new name applies to the whole recording. Give two the same name to merge them.",
    );
    const box = dialog(t("说话人", "Speakers"), h("p", "hint", hint), list, again);
  }

  /** @param {Utterance} utterance @param {string} name */
  #set(utterance, name) {
    const { sheet, editing } = this.bench;
    editing.send({ operation: "speaker", text: name }, sheet.byId.get(utterance.id) ?? utterance);
    const goesOn = sheet.recording.state === "live" && !sheet.beside(utterance, 1);
    if (goesOn)
      outbox.request(["PATCH", `recordings/${sheet.recording.id}`, {}, { speaker: name }]);
  }
}

/** None while the server is away, so that speakers can still be named.
 * @returns {Promise<Speaker[]>} */
const knownSpeakers = () => call("GET", "speakers").catch(() => []);

export const speakerCounts = () => [
  ["auto", t("自动", "Automatic")],
  ...[2, 3, 4, 5, 6, 8, 10].map((count) => [String(count), t(`${count} 位`, `${count} speakers`)]),
  ["off", t("不区分", "Off")],
];

/** Only a speaker who has been given a name has them.
 * @param {Speaker | undefined} speaker */
export function traitChoices(speaker) {
  const options = {
    accent: [
      ["", t("口音", "Accent")],
      ["north", t("北方", "North")],
      ["south", t("南方", "South")],
    ],
    gender: [
      ["", t("性别", "Gender")],
      ["female", t("女", "Female")],
      ["male", t("男", "Male")],
    ],
  };
  return /** @type {const} */ (["accent", "gender"]).map((trait) => {
    const own = speaker?.[trait] ?? "";
    const all = options[trait].some(([value]) => value === own)
      ? options[trait]
      : [...options[trait], [own]];
    const select = choice(all, own, (value) =>
      outbox.request(["PUT", "speakers", {}, { name: speaker?.name, [trait]: value }]),
    );
    select.disabled = !speaker;
    return select;
  });
}
