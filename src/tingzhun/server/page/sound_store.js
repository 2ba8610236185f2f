// Sound that the server has not saved yet, in the browser's storage, so that it outlives the page.

import { workspace } from "./api.js";

/** @typedef {{time: number, rate: number, samples: Int16Array<ArrayBuffer>}} Piece */

const STORE = "pieces";
/** @type {Promise<IDBDatabase> | undefined} */
let opened;

/** @template Result @param {IDBRequest<Result>} request @returns {Promise<Result>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

function open() {
  const request = indexedDB.open("tingzhun-sound");
  request.onupgradeneeded = () => request.result.createObjectStore(STORE);
  return resultOf(request);
}

/** @param {IDBTransactionMode} mode */
async function store(mode) {
  return (await (opened ??= open())).transaction(STORE, mode).objectStore(STORE);
}

/** @param {number} recording @param {number} end */
const before = (recording, end) =>
  IDBKeyRange.bound([workspace, recording], [workspace, recording, end], false, true);

/** Resolves once it is written, and fails if there is no room.
 * @param {number} recording @param {Piece} piece */
export async function keepPiece(recording, piece) {
  const own = await store("readwrite");
  own.put(piece, [workspace, recording, piece.time]);
  await new Promise((resolve, reject) => {
    own.transaction.oncomplete = resolve;
    own.transaction.onabort = () => reject(own.transaction.error);
  });
}

/** Drop those that start before a time.
 * @param {number} recording @param {number} time */
export const dropPieces = async (recording, time) =>
  resultOf((await store("readwrite")).delete(before(recording, time)));

/** @param {number} recording @returns {Promise<Piece[]>} */
export const piecesOf = async (recording) =>
  resultOf((await store("readonly")).getAll(before(recording, Infinity)));

/** The recordings of this workspace that have any. */
export async function recordingsWithPieces() {
  const range = IDBKeyRange.bound([workspace], [workspace, Infinity]);
  const keys = await resultOf((await store("readonly")).getAllKeys(range));
  return new Set(keys.map((key) => /** @type {number[]} */ (key)[1]));
}
