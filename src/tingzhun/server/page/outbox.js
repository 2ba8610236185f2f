// Changes that the server has not acknowledged. They outlive the page, and are sent in order.

import { Refusal, call, workspace } from "./api.js";
import { sleep } from "./dom.js";

/**
 * @typedef {Record<string, any>} Edit
 * @typedef {Parameters<typeof call>} Request
 *
 * @typedef {object} Entry an edit of a recording, or any other request that changes something
 * @property {string} key
 * @property {string} [workspace]
 * @property {number} [recording]
 * @property {Edit} [edit]
 * @property {Request} [request]
 * @property {string} [mine] the text that the operator then saw
 *
 * @typedef {object} View what shows a recording's edits while they wait
 * @property {number} recording
 * @property {() => number} since
 * @property {(edit: Edit) => void} adopted
 * @property {(edit: Edit, answer: any) => void} settled with no answer, it was not made
 */

const PREFIX = "tingzhun-edit:";
const [AUTHOR_ITEM, LEFT_ITEM] = ["tingzhun-author", "tingzhun-left"];
const FINAL_STATUSES = [400, 404, 409, 413];
const MAX_PAUSE = 5000;

const randomName = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** This tab, also after a reload. It is stored only between loads, or a duplicate would share it. */
export const AUTHOR = sessionStorage.getItem(AUTHOR_ITEM) ?? randomName();
sessionStorage.removeItem(AUTHOR_ITEM);

let lastTime = 0;
/** Keys sort by the time at which they were made. */
export const newKey = () => `${(lastTime = Math.max(Date.now(), lastTime + 1))}-${randomName()}`;

/** @returns {Entry[]} */
const stored = () =>
  Object.keys(localStorage)
    .filter((name) => name.startsWith(PREFIX))
    .sort()
    .map((name) => ({ ...JSON.parse(localStorage[name]), key: name.slice(PREFIX.length) }));

class Outbox {
  /** @type {Entry[]} */ entries = [];
  /** Those of other workspaces that had this address. @type {Entry[]} */ stranded = [];
  /** Why the first entry has to wait. @type {Error | null} */ obstacle = null;
  /** @type {Set<() => void>} */ listeners = new Set();
  /** @type {View | undefined} */ view;
  /** Deals with a final refusal. It may give an entry to send instead.
   * @type {(entry: Entry, refusal: Refusal) => Promise<Entry | void>} */
  refused = async () => {};
  /** Of the entries that this page made. @type {Map<string, (answer: any) => void>} */
  #callers = new Map();
  /** @type {Set<string>} */ #unstored = new Set();
  /** @type {Promise<void> | null} */ #sending = null;

  /** Send what earlier pages have left, and what other tabs leave from now on. */
  start() {
    this.#adopt(stored());
    addEventListener("pageshow", () => sessionStorage.removeItem(AUTHOR_ITEM));
    addEventListener("pagehide", () => {
      sessionStorage.setItem(AUTHOR_ITEM, AUTHOR);
      if (this.entries.length)
        localStorage.setItem(LEFT_ITEM, JSON.stringify(this.entries.map(({ key }) => key)));
    });
    addEventListener("storage", ({ key, newValue }) => {
      const left = new Set(key === LEFT_ITEM ? JSON.parse(newValue ?? "[]") : []);
      if (left.size) this.#adopt(stored().filter((entry) => left.has(entry.key)));
    });
  }

  /** Whether closing the page would lose something, since the browser's storage is full. */
  get isAtRisk() {
    return this.#unstored.size > 0;
  }

  /** @param {Entry} entry @returns {Promise<any>} the answer, or undefined if it was refused */
  add(entry) {
    this.entries.push(this.#store({ ...entry, workspace }));
    const answer = new Promise((resolve) => this.#callers.set(entry.key, resolve));
    this.#tell();
    this.emptied();
    return answer;
  }

  /** @param {Request} request @param {string} [mine] the text in it, if it was typed */
  request(request, mine) {
    return this.add({ key: newKey(), request, mine });
  }

  /** @param {Entry} entry */
  discard(entry) {
    this.#settle(entry, undefined);
  }

  emptied() {
    return (this.#sending ??= this.#sendAll());
  }

  /** @param {Entry[]} entries */
  #adopt(entries) {
    const known = new Set([...this.entries, ...this.stranded].map(({ key }) => key));
    for (const entry of entries.filter(({ key }) => !known.has(key))) {
      const isOurs = (entry.workspace ?? workspace) === workspace;
      (isOurs ? this.entries : this.stranded).push(entry);
      if (isOurs && entry.edit) this.#viewOf(entry)?.adopted(entry.edit);
    }
    this.#tell();
    this.emptied();
  }

  async #sendAll() {
    await null; // lets `emptied` store this promise, and the caller show its edit
    let pause = 0;
    while (this.entries.length) {
      const [entry] = this.entries;
      try {
        const answer = await this.#send(entry);
        [this.obstacle, pause] = [null, 0];
        this.#settle(entry, answer);
      } catch (error) {
        const isFinal = error instanceof Refusal && FINAL_STATUSES.includes(error.status);
        this.obstacle = isFinal ? null : /** @type {Error} */ (error);
        this.#tell();
        pause = error instanceof Refusal ? Math.min(2 * pause + 250, MAX_PAUSE) : 500;
        if (!isFinal) await sleep(pause);
        else {
          const other = await this.refused(entry, error);
          if (other) Object.assign(entry, this.#store(other));
          else this.#settle(entry, undefined);
        }
      }
    }
    this.#sending = null;
  }

  /** @param {Entry} entry */
  async #send(entry) {
    const { key, recording, edit, request } = entry;
    const isSettledElsewhere = !this.#callers.has(key) && !localStorage.getItem(PREFIX + key);
    if (isSettledElsewhere) return null;
    if (request) return call(...request);
    const since = this.#viewOf(entry)?.since();
    return call("POST", `recordings/${recording}/edits`, { since }, edit);
  }

  /** @param {Entry} entry */
  #store(entry) {
    try {
      localStorage.setItem(PREFIX + entry.key, JSON.stringify(entry));
    } catch {
      this.#unstored.add(entry.key);
    }
    return entry;
  }

  /** @param {Entry} entry @param {any} answer */
  #settle(entry, answer) {
    const { key, edit } = entry;
    if (entry === this.entries[0]) this.obstacle = null;
    this.entries = this.entries.filter((each) => each !== entry);
    this.stranded = this.stranded.filter((each) => each !== entry);
    localStorage.removeItem(PREFIX + key);
    this.#unstored.delete(key);
    if (edit) this.#viewOf(entry)?.settled(edit, answer);
    this.#callers.get(key)?.(answer);
    this.#callers.delete(key);
    this.#tell();
  }

  /** @param {Entry} entry */
  #viewOf({ recording }) {
    return this.view?.recording === recording ? this.view : undefined;
  }

  #tell() {
    for (const listener of this.listeners) listener();
  }
}

export const outbox = new Outbox();
