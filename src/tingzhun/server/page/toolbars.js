// The header, which says how things stand, and the buttons for playing and confirming.

import { Refusal, call } from "./api.js";
import { button, choice, clock, fill, h, singleButton } from "./dom.js";
import { progressText, segmentLength } from "./library.js";
import { Microphone } from "./microphone.js";
import { outbox } from "./outbox.js";
import { SPEEDS } from "./player.js";
import { preferenceButtons, t } from "./preferences.js";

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
  const isMine = () => Microphone.current?.recording === id;
  const record = button(
    "",
    () =>
      isMine()
        ? Microphone.current?.stop()
        : Microphone.start({ recording: id, segment: segmentLength() }),
    "record",
  );
  const meter = h("meter", { max: 0.7 });
  const captions = button(t("大字幕 ↗", "Captions ↗"), () => open(`#/${id}/captions`), "quiet");
  const resume = button(
    t("继续识别", "Go on"),
    () => call("POST", `recordings/${id}/resume`),
    "small",
  );
  const update = () => {
    const { recording, isConnected, ordered } = sheet;
    const { entries, obstacle } = outbox;
    const [count, isLost] = [
      touched().length,
      obstacle ? !(obstacle instanceof Refusal) : !isConnected,
    ];
    document.title = `${recording.name} · 听准`;
    fill(name, recording.name);
    fill(
      status,
      progressText({
        ...recording,
        confirmed: ordered.filter((each) => each.confirmed).length,
        utterances: ordered.length,
      }),
    );
    fill(
      saved,
      isLost
        ? t(`连接中断，${entries.length} 处修改待发送`, `Offline: ${entries.length} edits kept`)
        : entries.length
          ? t("保存中", "Saving")
          : t("已保存", "Saved"),
    );
    saved.dataset.state = isLost ? "offline" : entries.length ? "saving" : "saved";
    fill(changes, t(`${count} 句有变化`, `${count} changed`)).hidden = !count;
    fill(note, recording.note, recording.state === "stopped" && resume).hidden = !note.firstChild;
    captions.hidden = !recording.is_live;
  };
  const showLevel = () => {
    const label = isMine() ? t("■ 停止", "■ Stop") : t("● 继续录音", "● Record more");
    if (record.textContent !== label) record.textContent = label;
    record.hidden =
      !isMine() &&
      (!sheet.recording.is_live || sheet.recording.state === "live" || Boolean(Microphone.current));
    Object.assign(meter, { hidden: !isMine(), value: Math.sqrt(Microphone.current?.level ?? 0) });
  };
  showLevel();
  const timer = setInterval(showLevel, 100);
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
    meter,
    h("nav", "", captions, ...tools, ...preferenceButtons()),
  );
  return [element, note];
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
