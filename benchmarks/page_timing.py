"""The page, on a three-hour transcript."""

import shutil
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import urllib3
from playwright.sync_api import Page, sync_playwright
from tables import judged

from tingzhun import Recognizer, Workspace
from tingzhun.audio.decoding import decode_whole
from tingzhun.audio.wave_files import GrowingWave, wave_bytes
from tingzhun.formats.tables.manifests import Entry
from tingzhun.workspace.editing.cells import new_id

HOURS = 3
MAX_OPENING, MAX_SHOWN, MAX_FOLLOWED, MAX_FRAME = 2000, 50, 300, 34  # milliseconds

# Each message from the server, with its time, and a promise of the next painted frame.
WATCH = """
window.told = [];
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    this.addEventListener("message", () => told.push(performance.now()));
  }
};
window.painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
"""
PICK = """async () => {
  const started = performance.now();
  told.length = 0;
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "2", bubbles: true }));
  await painted();
  const isShown = document.querySelector(".row.current .picked");
  const shown = isShown ? performance.now() - started : Infinity;
  await new Promise((done) => setTimeout(done, 1200));
  return [shown, told.length ? told.at(-1) - started : Infinity];
}"""
SCROLL = """async () => {
  const [list, times] = [document.querySelector(".transcript"), []];
  for (let frame = 0; frame < 240; frame += 1) {
    list.scrollTop += 150;
    times.push(await new Promise(requestAnimationFrame));
  }
  return times;
}"""


def fill_three_hours(folder: Path, entries: list[Entry], recognizer: Recognizer) -> None:
    """Three minutes that are really recognised, and repeated."""
    sound = np.concatenate([decode_whole(entry.path).mean(axis=1) for entry in entries[:30]])
    (folder / "part.wav").write_bytes(wave_bytes(sound))
    with Workspace(folder, recognizer) as workspace:
        recording = workspace.add(folder / "part.wav")
        drafts, wave, copies = workspace.utterances(recording.id), GrowingWave(recording.audio), []
        while (shift := wave.length) < HOURS * 3600:
            wave.append(sound)
            copies += [_moved(draft, shift) for draft in drafts]
        wave.close()
        workspace.ingest.adopt(recording.id, (), copies)
        workspace.recordings.change(recording.id, length=shift)


def _moved(draft, shift: float):
    def later(timed):
        return replace(timed, start=timed.start + shift, end=timed.end + shift)

    cells = tuple(replace(cell, column=later(cell.column), id=new_id()) for cell in draft.cells)
    sources = tuple((start + shift, end + shift) for start, end in draft.sources)
    return replace(later(draft), id=0, cells=cells, sources=sources)


def time_page(address: str, query: str, folder: Path) -> list[list[str]]:
    def row(name: str, maximum: int, figure: float) -> list[str]:
        return [name, f"{maximum} ms", judged(f"{figure:.0f} ms", figure <= maximum)]

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(WATCH)
        page.goto(f"{address}/{query}#/1")
        page.wait_for_function("() => document.querySelector('.row.current')", polling="raf")
        opened = page.evaluate("painted().then(() => performance.now())")
        count = page.locator(".row").count()
        while (
            urllib3.request("GET", f"{address}/api/recordings/1/levels{query}").headers[
                "Levels-Complete"
            ]
            != "true"
        ):
            time.sleep(1)
        page.wait_for_timeout(1500)
        frames = np.diff(page.evaluate(SCROLL))
        rows = [
            row(f"A three-hour transcript of {count:,} utterances opens", MAX_OPENING, opened),
            row("A frame while it scrolls, 95th percentile", MAX_FRAME, np.percentile(frames, 95)),
        ]
        for name in ("", ", while a file is being recognised"):
            for _ in range(4 * bool(name)):
                urllib3.request(
                    "POST",
                    f"{address}/api/recordings{query}",
                    body=(folder / "part.wav").read_bytes(),
                )
            shown, followed = np.median(_picks(page), axis=0)
            rows.append(row(f"A pick is shown{name}, median", MAX_SHOWN, shown))
            rows.append(row(f"Its new search follows{name}, median", MAX_FOLLOWED, followed))
    return rows


def _picks(page: Page) -> list[list[float]]:
    times = []
    for _ in range(9):
        for key in ("ArrowDown", "ArrowRight", "ArrowRight"):
            page.keyboard.press(key)
        page.wait_for_timeout(1000)  # an operator reads before picking
        times.append(page.evaluate(PICK))
    return times
