// What the browser keeps for each game, in IndexedDB. Each write is one transaction, so it is whole or absent.

import { createStore, del, get, set } from "idb-keyval";
import type { Chunk } from "./worker/messages";

/** Where a player left off. */
export interface Bookmark {
  save: Uint8Array;
  transcript: Chunk[];
}

const store = createStore("symbel", "saves");

export const readSlot = async (game: string, slot: string) =>
  get<Uint8Array>([game, "slot", slot], store);

export const writeSlot = async (game: string, slot: string, save: Uint8Array) =>
  set([game, "slot", slot], save, store);

export const readBookmark = async (game: string) => get<Bookmark>([game, "bookmark"], store);

export const writeBookmark = async (game: string, bookmark: Bookmark | undefined) =>
  bookmark ? set([game, "bookmark"], bookmark, store) : del([game, "bookmark"], store);
