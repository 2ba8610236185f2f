// Choosing a speaker's accent: a named one, the suggested one, or pairs of one's own.

import { choice, fill, h, onEnter, singleButton } from "./dom.js";
import { outbox } from "./outbox.js";
import { t } from "./preferences.js";

/** @import { Speaker } from "./speakers.js" */

const OWN = "=";

const named = () => [
  ["", t("无口音", "No accent")],
  ["south", t("南方：平翘舌、前后鼻音", "South: z/zh, -n/-ng")],
  ["southwest", t("西南：另有 n/l", "Southwest: also n/l")],
  ["min", t("闽台：另有 f/h、r/l", "Min, Taiwan: also f/h, r/l")],
];

/** @param {Omit<Speaker, "confirmed">} speaker
 * @param {number} [recording] whose utterances are searched again */
export function accentChoice(speaker, recording) {
  const box = h("fieldset", "line accent");
  const show = () => {
    const own = speaker.accent ?? "";
    const options = named();
    if (!options.some(([value]) => value === own)) options.push([own]);
    options.push([OWN, t("自定模糊音…", "Own pairs…")]);
    const select = choice(options, own, (value) => (value === OWN ? ask() : set(value)));
    select.ariaLabel = t("口音", "Accent");
    const [value, label] = options.find(([each]) => each === speaker.suggested_accent) ?? [];
    const name = label?.split(/[:：]/)[0];
    const offer = singleButton(
      t(`像是${name}口音`, `Try ${name}`),
      () => set(value ?? ""),
      "small",
    );
    fill(box, select, Boolean(value) && value !== own && offer);
  };
  /** @param {string} accent */
  const set = async (accent) => {
    const before = speaker.accent;
    speaker.accent = accent;
    show();
    const change = { name: speaker.name, accent, recording };
    if ((await outbox.request(["PUT", "speakers", {}, change])) !== undefined) return;
    speaker.accent = before;
    show();
  };
  const ask = () => {
    const value = speaker.accent?.includes(OWN) ? speaker.accent : "";
    const input = h("input", { value, placeholder: "z=zh n=l in=ing" });
    onEnter(input, () => input.blur());
    input.onblur = () => setTimeout(() => (input.value.trim() ? set(input.value.trim()) : show()));
    fill(box, input);
    input.focus();
  };
  show();
  return box;
}
