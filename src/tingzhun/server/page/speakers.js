// Who speaks: naming the machine's speakers, merging them, and their accent.

import { accentChoice } from "./accents.js";
import { call } from "./api.js";
import { button, choice, dialog, fill, h, onEnter, toast } from "./dom.js";
import { outbox } from "./outbox.js";
import { speakerName, t } from "./preferences.js";

/** @import { Utterance } from "./cells.js" */
/** @import { Bench } from "./workbench.js" */
/** @typedef {{name: string, accent: string | null, suggested_accent: string | null, confirmed: number}} Speaker */

/** @param {string} label */
const isMachines = (label) => /^(speaker|channel) \d+$/.test(label);

export class Speakers {
  /** Each keeps its number while the page is open. @type {string[]} */
  #numbered = [];

  /** @param {Bench} bench */
  constructor(bench) {
    this.bench = bench;
  }

  /** A new label takes the number of one that has gone, as after a naming or its undoing. */
  get #labels() {
    const now = this.bench.sheet.labels();
    const fresh = now.filter((label) => !this.#numbered.includes(label));
    const kept = this.#numbered.flatMap((label) =>
      now.includes(label) ? label : (fresh.shift() ?? (isMachines(label) ? label : [])),
    );
    return (this.#numbered = [...kept, ...fresh]);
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
    const known = await knownSpeakers();
    const labels = sheet.ordered.some((each) => !each.label)
      ? [...this.#labels, null]
      : this.#labels;
    // Rows are only ever changed in place, since she may be typing in the next one.
    const rows = labels.map((label) => this.#row(label, known, () => update()));
    const update = () => rows.forEach((row) => row.update());
    update();
    const counts = [["", t("重新区分说话人…", "Tell speakers apart again…")], ...speakerCounts()];
    const again = choice(counts, "", async (speakers) => {
      box.close();
      toast(t("正在重新区分说话人…", "Telling speakers apart again…"));
      if (!(await editing.send({ operation: "tell_speakers", speakers }))) return;
      this.#numbered = [];
      const count = sheet.labels().length || 1;
      toast(
        sheet.recording.state === "complete"
          ? t(
              `现在有 ${count} 位说话人。已确认的句子保留原来的名字`,
              `Speakers now: ${count}. Confirmed utterances keep their names`,
            )
          : t("识别结束后会按这个人数区分", "This applies when recognition ends"),
      );
    });
    const hint = t(
      "改一次名字，全文生效；改成另一位的名字即合并。",
      "A new name applies to the whole recording. Give two the same name to merge them.",
    );
    const list = h("div", "stack", ...rows.map((row) => row.element));
    const box = dialog(t("说话人", "Speakers"), h("p", "hint", hint), list, again);
  }

  /** @param {string | null} label @param {Speaker[]} known @param {() => void} renamed */
  #row(label, known, renamed) {
    const { sheet, editing } = this.bench;
    const [key, count] = [h("kbd"), h("small")];
    const input = h("input", {
      value: speakerName(label ?? ""),
      placeholder: t("未标注的句子", "Unlabelled utterances"),
    });
    const speaker = {
      accent: null,
      suggested_accent: null,
      ...known.find((each) => each.name === label),
      name: label ?? "",
    };
    const accent = accentChoice(speaker, sheet.recording.id);
    const row = {
      label,
      element: h("div", "line", key, input, accent, count),
      update: () => {
        const number = this.#labels.indexOf(row.label ?? "");
        const own = sheet.ordered.filter((each) => each.label === row.label).length;
        fill(key, 0 <= number && number < 10 ? `Alt+${(number + 1) % 10}` : "–");
        fill(count, t(`${own} 句`, `${own}×`));
        accent.disabled = !row.label || isMachines(row.label);
        input.disabled = !own;
      },
    };
    input.onchange = () => {
      const typed = input.value.trim().replace(/\s+/g, " ");
      const other = this.#labels.find((each) => speakerName(each) === typed);
      if (!typed || other === row.label) return void (input.value = speakerName(row.label ?? ""));
      editing.send({ operation: "name_speaker", old: row.label, text: other ?? typed });
      row.label = speaker.name = other ?? typed;
      row.element.hidden = Boolean(other); // the two are one now
      renamed();
    };
    onEnter(input, () => input.blur());
    return row;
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
