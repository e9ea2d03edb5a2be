import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import type { Input } from "../Input.ts"
import type { Store, StoreFinder } from "./Store.ts"

/** Below a store's root are its sessions, and the counters that go with them. */
const ownFile = /^(.*)[/\\]memory_tree[/\\](?:content[/\\]episodic|\.episodic-next)[/\\]/s

const rootOf = (path: string): string | undefined => ownFile.exec(resolve(path))?.[1]

const read = (root: string): ReturnType<Input["read"]> =>
  Effect.promise(() => import("./readers.ts")).pipe(
    Effect.map(({ readPerTurnStore }) => readPerTurnStore(root)),
    Stream.unwrap,
    Stream.map(Result.map((conversation) => ({ conversation }))),
  )

const storeAt = (root: string): Store => ({
  input: { name: root, size: 0, isNamed: true, read: () => read(root) },
  owns: (path) => rootOf(path) === root,
})

/** The folders of an `EpisodicStore`, which has a Markdown file for each turn. */
export const perTurnStores: StoreFinder = (paths) =>
  Effect.sync(() => Array.from(new Set(paths.flatMap((path) => rootOf(path) ?? [])), storeAt))
