// What format 3 notes as sessions come in, worked out afterwards for those that an earlier release stored.
import * as Effect from "effect/Effect"
import { addTo } from "../addTo.ts"
import { inBatches } from "../tree/leaves.ts"
import { hashIn, openingOf } from "../tree/madeIds.ts"
import { keysOf, type Node } from "../tree/Node.ts"
import { fromParts } from "../tree/parts.ts"
import { isOrigin } from "../tree/projects.ts"
import type { Database } from "./Database.ts"
import { footprintsOf } from "./footprintRows.ts"
import { partsOf, saveChunkIds } from "./leafRows.ts"
import { saveNameUpdate } from "./nameRows.ts"
import { type Namespace, namespaceOf, unescape } from "./Namespace.ts"
import { allNodes } from "./nodeRows.ts"

/** A repository that gained an origin left a project behind that is named after its folder. Later sessions ran there too. */
const joinSplitProjects = Effect.fnUntraced(function* (db: Namespace, nodes: ReadonlyArray<Node>) {
  const projects = new Set(nodes.map(({ project }) => project))
  const originsByFolder = new Map<string, Array<string>>()
  for (const batch of inBatches(nodes.filter(({ project = "" }) => isOrigin(project)))) {
    const footprints = yield* footprintsOf(db, keysOf(batch))
    for (const { key, project = "" } of batch) {
      const folder = footprints.get(key)?.cwd
      if (folder !== undefined && projects.has(folder)) addTo(originsByFolder, folder, project)
    }
  }
  for (const [name, [project, ...others]] of originsByFolder) {
    if (project === undefined || others.some((other) => other !== project)) continue
    yield* saveNameUpdate(db, { project, joining: [name], names: [{ project, kind: "project", name, seenAt: 0 }] })
  }
})

/** Instructions, a prompt and a reply. The id of a longer session no longer changes. */
const OPENING_TURNS = 3

const noteOpenings = Effect.fnUntraced(function* (db: Namespace, nodes: ReadonlyArray<Node>) {
  const unfinished = nodes.filter(({ sessionId = "", size }) => size <= OPENING_TURNS && hashIn(sessionId))
  for (const batch of inBatches(unfinished)) {
    const parts = yield* partsOf(db, keysOf(batch))
    const openings = batch.flatMap(({ key, sessionId = "" }) => {
      const opening = openingOf({ sessionId, ...fromParts(parts.get(key) ?? []) })
      return opening === undefined ? [] : [[opening, key] as const]
    })
    yield* saveChunkIds(db, new Map(openings))
  }
})

/** Runs in the migration's transaction, once the tables are today's. */
export const catchUpTo3 = Effect.fnUntraced(function* (database: Database) {
  for (const { namespace } of yield* database.sql<{ namespace: string }>`SELECT namespace FROM forkleaf_namespaces`) {
    const db = namespaceOf(database, unescape(namespace))
    const nodes = yield* allNodes(db)
    // A damaged session is for `check` to report, and must not keep the store from opening.
    yield* Effect.catchTag(joinSplitProjects(db, nodes), "StoreError", () => Effect.void)
    yield* Effect.catchTag(noteOpenings(db, nodes), "StoreError", () => Effect.void)
  }
})
