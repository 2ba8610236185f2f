// The header, which says how things stand, and the buttons for playing and confirming.

import { Refusal, call } from "./api.js";
import { button, choice, clock, fill, h, singleButton } from "./dom.js";
import { progressText } from "./library.js";
import { outbox } from "./outbox.js";
import { SPEEDS } from "./player.js";
import { preferenceButtons, t } from "./preferences.js";
import { recorder } from "./recorder.js";
import { waitingSound } from "./uplink.js";

/** @import { Bench } from "./workbench.js" */

/** @param {Bench} bench @param {HTMLElement[]} tools */
export function header({ sheet, cursor }, tools) {
  const { id } = sheet.recording;
  const [name, status, saved, note] = [
    h("h1"),
    h("span", "hint"),
    h("span", "saved"),
    h("div", "note"),
  ];
  const touched = () =>
    sheet.ordered.filter(
      (each) =>
        !each.confirmed &&
        (each.differences.length || each.cells.some((cell) => cell.state === "changed")),
    );
  const changes = button(
    "",
    () => {
      const next =
        touched().find((each) => each.start > (cursor.utterance?.start ?? 0)) ?? touched()[0];
      if (next)
        cursor.go(
          next,
          next.cells.find((cell) => cell.state === "changed"),
        );
    },
    "small changes",
    t("查看因改正而变化的句子", "See what your corrections changed"),
  );
  const record = button(
    t("● 继续录音", "● Record more"),
    () => recorder.start({ recording: id }),
    "record",
  );
  const captions = button(t("大字幕 ↗", "Captions ↗"), () => open(`#/${id}/captions`), "quiet");
  const resume = button(
    t("继续识别", "Go on"),
    () => call("POST", `recordings/${id}/resume`),
    "small",
  );
  const update = () => {
    const { recording, ordered } = sheet;
    const count = touched().length;
    document.title = `${recording.name} · 听准`;
    fill(name, recording.name);
    const confirmed = ordered.filter((each) => each.confirmed).length;
    fill(status, progressText({ ...recording, confirmed, utterances: ordered.length }));
    fill(changes, t(`${count} 句有变化`, `${count} changed`)).hidden = !count;
    fill(note, recording.note, recording.state === "stopped" && resume).hidden = !note.firstChild;
    captions.hidden = !recording.is_live;
    showSaving();
  };
  const showSaving = () => {
    const [state, text] = savingState(sheet.isConnected);
    if (saved.textContent !== text) fill(saved, text).dataset.state = state;
    const { is_live: isLive, state: own } = sheet.recording;
    record.hidden = !isLive || own === "live" || recorder.state !== "idle";
  };
  showSaving();
  const timer = setInterval(showSaving, 200);
  outbox.listeners.add(update);
  sheet.signal.addEventListener("abort", () => {
    clearInterval(timer);
    outbox.listeners.delete(update);
  });
  sheet.listeners.push(update);
  const back = h(
    "a",
    { href: "#", className: "back", title: t("所有录音", "All recordings") },
    "‹",
  );
  const element = h(
    "header",
    "",
    back,
    name,
    status,
    saved,
    changes,
    record,
    h("nav", "", captions, ...tools, ...preferenceButtons()),
  );
  return [element, note];
}

/** @param {boolean} isConnected @returns {[string, string]} */
function savingState(isConnected) {
  const [{ entries, obstacle }, seconds] = [outbox, waitingSound()];
  const sound = seconds ? t(`、${seconds} 秒声音`, ` and ${seconds} s of sound`) : "";
  if (obstacle ? !(obstacle instanceof Refusal) : !isConnected)
    return [
      "offline",
      t(
        `连接中断，${entries.length} 处修改${sound}待发送`,
        `Offline: ${entries.length} edits${sound} kept`,
      ),
    ];
  return entries.length || seconds
    ? ["saving", t("保存中", "Saving")]
    : ["saved", t("已保存", "Saved")];
}

/** @param {Bench} bench @param {(key: string) => void} press */
export function transport({ player }, press) {
  /** @param {string} label @param {string} key */
  const keyed = (label, key, className = "quiet") => {
    const own = (key === "Enter" ? singleButton : button)(label, () => press(key), className);
    own.append(h("kbd", "", key));
    return own;
  };
  const play = button(
    "▶",
    () => press("Space"),
    "primary round",
    t("播放或暂停（空格）", "Play or pause (Space)"),
  );
  const time = h("span", "time", clock(0));
  const speed = choice(
    SPEEDS.map((each) => [String(each), `${each}×`]),
    String(player.speed),
    (value) => (player.speed = Number(value)),
  );
  speed.ariaLabel = t("速度", "Speed");
  player.listeners.push(() => {
    const sign = player.isPlaying ? "❚❚" : "▶";
    if (play.textContent !== sign) play.textContent = sign;
    if (time.textContent !== clock(player.time)) time.textContent = clock(player.time);
    if (document.activeElement !== speed) speed.value = String(player.speed);
  });
  return h(
    "div",
    "transport",
    play,
    time,
    speed,
    keyed(t("重听", "Replay"), "Shift+Enter"),
    h("span", "grow"),
    keyed(t("撤销", "Undo"), "Ctrl+Z"),
    keyed(t("下一处存疑", "Next doubt"), "Tab"),
    keyed(t("确认", "Confirm"), "Enter", "primary"),
  );
}
