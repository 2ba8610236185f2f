// Trying a pack: speak or type a question, and see how it is understood and answered.

import { call } from "./api.js";
import { button, choice, fill, h, onEnter } from "./dom.js";
import { describe } from "./faults.js";
import { prefer, preferenceButtons, preferred, t } from "./preferences.js";
import { PushToTalk } from "./push_to_talk.js";
import { replyCard } from "./replies.js";

/** @import { Server } from "./api.js" */

const MAX_SHOWN = 30;

/** @param {HTMLElement} view @param {AbortSignal} signal */
export async function showAsking(view, signal) {
  /** @type {Server} */
  const { domains } = await call("GET", "server");
  if (signal.aborted) return;
  const [replies, status, microphone] = [h("div", "stack"), h("p", "hint"), new PushToTalk()];
  const input = h("input", {
    maxLength: 500,
    ariaLabel: t("问题", "Question"),
    placeholder: t("输入问题，如：丽江的滇池好玩吗", "Type a question, such as 丽江的滇池好玩吗"),
  });
  /** @type {object | null} */
  let context = null;
  let [isBusy, conversation] = [false, 0];
  const startAfresh = () => {
    [context, conversation] = [null, conversation + 1];
    fill(replies);
  };
  const pack = choice(
    domains.map((name) => [name]),
    preferred("asked", domains.at(-1) ?? ""),
    (name) => (prefer("asked", name), startAfresh(), pack.blur()),
  );
  pack.ariaLabel = t("领域包", "Domain pack");
  const usage = t(
    "按住空格键或“按住说话”，说完松开。问题不会被保存。",
    "Hold Space or the button while you speak. Nothing is stored.",
  );

  /** @param {string} text @param {string} [state] */
  const tell = (text, state = "hint") => (fill(status, text).className = state);

  /** One turn at a time, since each needs the context of the last.
   * @param {() => Promise<object | undefined>} body */
  const turn = async (body) => {
    if (isBusy) return false;
    isBusy = true;
    try {
      const [sent, own] = [await body(), conversation];
      talk.ariaPressed = "false";
      if (sent && !signal.aborted) {
        tell(t("正在回答…", "Answering…"));
        const reply = await call("POST", "ask", { explain: true }, sent);
        if (own === conversation) show(reply);
      }
      tell(usage);
      return true;
    } catch (error) {
      tell(describe(/** @type {Error} */ (error)), "fault");
      return false;
    } finally {
      [isBusy, talk.ariaPressed] = [false, "false"];
    }
  };
  /** @param {import("./replies.js").Reply} reply */
  const show = (reply) => {
    context = reply.context;
    for (const graph of replies.querySelectorAll("details")) graph.open = false;
    replies.prepend(replyCard(reply));
    replies.children[MAX_SHOWN]?.remove();
  };
  const type = async () => {
    const text = input.value;
    const body = async () => ({ domain: pack.value, text, context });
    if (text.trim() && (await turn(body)) && input.value === text) input.value = "";
  };
  const speak = () =>
    turn(async () => {
      const sound = await microphone.hold(() => {
        talk.ariaPressed = "true";
        tell(t("正在听…", "Listening…"));
      });
      if (!sound) return undefined;
      const form = new FormData();
      form.set("file", sound, "question");
      form.set("domain", pack.value);
      form.set("context", JSON.stringify(context));
      return form;
    });

  const talk = h("button", { type: "button", className: "talk" }, t("按住说话", "Hold to speak"));
  talk.onpointerdown = (event) => event.button === 0 && speak();
  talk.oncontextmenu = (event) => event.preventDefault(); // of a long touch
  /** In the box, Space is a space once there is text. @param {KeyboardEvent} event */
  const isTalkKey = ({ code, target }) =>
    code === "Space" &&
    (target === input ? !input.value : target === talk || target === document.body);
  addEventListener(
    "keydown",
    (event) => {
      if (!isTalkKey(event) || event.isComposing) return;
      event.preventDefault();
      if (!event.repeat) speak();
    },
    { signal },
  );
  addEventListener("keyup", ({ code }) => code === "Space" && microphone.release(), { signal });
  for (const kind of ["pointerup", "pointercancel", "blur"])
    addEventListener(kind, () => microphone.release(), { signal });
  signal.addEventListener("abort", () => microphone.close());
  onEnter(input, type);

  tell(usage);
  status.role = "status";
  document.title = `${t("试问领域包", "Ask a pack")} · 听准`;
  fill(
    view,
    h(
      "header",
      "",
      h("a", { href: "#" }, t("‹ 所有录音", "‹ All recordings")),
      h("h1", "grow", t("试问领域包", "Ask a pack")),
      pack,
      button(t("重新开始", "Start afresh"), () => (startAfresh(), input.focus()), "quiet"),
      ...preferenceButtons(),
    ),
    h(
      "main",
      "library",
      h("div", "line", talk, input, button(t("提问", "Ask"), type, "primary")),
      status,
      replies,
    ),
  );
  input.focus();
}
