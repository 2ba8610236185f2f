// Find and replace.

import { lineIn, size, slice } from "./cells.js";
import { button, fill, h, isComposing, onEnter, singleButton } from "./dom.js";
import { placesOf } from "./predictions.js";
import { script, t } from "./preferences.js";

/** @import { Bench } from "./workbench.js" */

/** @param {Bench} bench @param {() => void} closed */
export function findBar({ sheet, cursor, editing }, closed) {
  const sought = h("input", { placeholder: t("查找", "Find"), oninput: () => count() });
  const other = h("input", { placeholder: t("替换为", "Replace with") });
  const tally = h("span", "hint");
  const matches = () =>
    sheet.ordered.flatMap((utterance) =>
      placesOf(sought.value, utterance, script()).map((from) => ({ utterance, from })),
    );
  const count = () =>
    fill(tally, sought.value && t(`${matches().length} 处`, `${matches().length} found`));
  /** @type {{id: number, from: number} | undefined} */
  let last;
  /** @param {number} step */
  const next = (step) => {
    const all = step > 0 ? matches() : matches().reverse();
    const { utterance: here, span } = cursor;
    const isLast = last?.id === here?.id;
    const found =
      all.find(
        ({ utterance, from }) =>
          step *
            (utterance.start - (here?.start ?? 0) ||
              from - (isLast && last ? last.from : span.from - step / 2)) >
          0,
      ) ?? all[0];
    last = found && { id: found.utterance.id, from: found.from };
    if (found) cursor.goToPlace(found.from, found.utterance);
  };
  const replaceOne = () => {
    const own = matches().find(
      ({ utterance, from }) => utterance.id === last?.id && from === last.from,
    );
    if (own && last) {
      editing.replace(own.utterance, own.from, own.from + size(sought.value), other.value);
      last.from += size(other.value) - 1;
      element.classList.add("replaced");
    }
    next(1);
  };
  const replaceAll = () => {
    if (!matches().length) return;
    editing.send({ operation: "replace_all", old: sought.value, text: other.value });
    element.classList.add("replaced");
  };
  const close = () => {
    element.hidden = true;
    closed();
  };
  onEnter(sought, (event) => next(event.shiftKey ? -1 : 1));
  onEnter(other, replaceOne);
  sheet.listeners.push(count);
  const element = h(
    "div",
    {
      className: "find",
      hidden: true,
      oninput: () => element.classList.remove("replaced"),
      onkeydown: (event) => void (event.key === "Escape" && !isComposing(event) && close()),
    },
    sought,
    button(t("下一个", "Next"), () => next(1)),
    other,
    button(t("替换", "Replace"), replaceOne),
    singleButton(t("全部替换", "Replace all"), replaceAll),
    tally,
    button("✕", close, "quiet"),
  );
  const open = () => {
    const { utterance, span, anchor } = cursor;
    if (anchor && utterance) sought.value = slice(lineIn(utterance, script()), span.from, span.to);
    element.hidden = false;
    sought.select();
    sought.focus();
    count();
  };
  return { element, open };
}
