// What this browser remembers of the operator's choices, the language among them.

import { button } from "./dom.js";

/** @param {string} name @param {string} usual */
export const preferred = (name, usual) => localStorage.getItem(`tingzhun-${name}`) ?? usual;

/** @param {string} name @param {string} value */
export const prefer = (name, value) => localStorage.setItem(`tingzhun-${name}`, value);

/** That of exports, in which the text is also shown. */
export const script = () => preferred("script", "simplified");

const isChinese = () => preferred("language", navigator.language).startsWith("zh");

/** @param {string} chinese @param {string} english */
export const t = (chinese, english) => (isChinese() ? chinese : english);

/** The machine's own labels are in English.
 * @param {string} label */
export const speakerName = (label) =>
  label
    .replace(/^speaker (?=\d+$)/, t("说话人 ", "Speaker "))
    .replace(/^channel (?=\d+$)/, t("声道 ", "Channel "));

export function applyPreferences() {
  const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.dataset.theme = preferred("theme", isDark ? "dark" : "light");
  document.documentElement.lang = t("zh-CN", "en");
}

export function preferenceButtons() {
  const language = () => {
    prefer("language", t("en", "zh"));
    dispatchEvent(new Event("hashchange"));
  };
  const theme = () => {
    prefer("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
    applyPreferences();
  };
  return [
    button(t("EN", "中文"), language, "quiet"),
    button("◐", theme, "quiet", t("浅色或深色", "Light or dark")),
  ];
}
