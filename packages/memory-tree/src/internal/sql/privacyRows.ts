// What a tenant has asked to keep out: projects and folders, secrets, and footprints.
import * as Effect from "effect/Effect"
import type { MemoryRules } from "forkleaf/core"
import { addTo } from "../addTo.ts"
import type { Exclusion } from "../tree/exclusion.ts"
import type { ParentLink } from "../tree/lineage.ts"
import { digest } from "../tree/Node.ts"
import type { SecretPrint } from "../tree/secrets.ts"
import {
  escape,
  escapeOptional,
  insertRows,
  type Namespace,
  newRows,
  type Query,
  rowsOfFormat3,
  unescape,
} from "./Namespace.ts"

/** The rules of `exclude`, sorted. */
export const allExclusions = (db: Namespace): Query<ReadonlyArray<string>> =>
  Effect.map(
    newRows(db, db.sql<{ rule: string }>`SELECT rule FROM forkleaf_exclusions WHERE ${db.namespaceFilter}`),
    (rows) => rows.map((row) => unescape(row.rule)).sort(),
  )

/** Adds a rule, unless it is there. */
export const saveExclusion = (db: Namespace, rule: string): Query<void> =>
  insertRows(db, "forkleaf_exclusions", [{ key: digest(rule), rule: escape(rule) }], "ON CONFLICT DO NOTHING")

/** Deletes a rule with its note of what it kept out, and says whether it was there. */
export const deleteExclusion = Effect.fnUntraced(function* ({ sql, namespaceFilter }: Namespace, rule: string) {
  yield* sql`DELETE FROM forkleaf_kept_out WHERE ${namespaceFilter} AND rule_key = ${digest(rule)}`
  return (
    (yield* sql`DELETE FROM forkleaf_exclusions WHERE ${namespaceFilter} AND key = ${digest(rule)} RETURNING key`)
      .length > 0
  )
})

/** The rules, each with the sessions that it has kept out. */
export const exclusionsInFull = Effect.fnUntraced(function* (db: Namespace) {
  const rules = yield* allExclusions(db)
  const query = db.sql<{ rule_key: string; session_id: string; parent_session_id: string | null }>`
    SELECT rule_key, session_id, parent_session_id FROM forkleaf_kept_out WHERE ${db.namespaceFilter} ORDER BY session_key`
  const keptOut = new Map<string, Array<ParentLink>>()
  for (const row of rules.length === 0 ? [] : yield* rowsOfFormat3(db, query)) {
    const parent = row.parent_session_id !== null && { parentSessionId: unescape(row.parent_session_id) }
    addTo(keptOut, row.rule_key, { sessionId: unescape(row.session_id), ...parent })
  }
  return rules.map((rule): Exclusion => ({ rule, keptOut: keptOut.get(digest(rule)) ?? [] }))
})

/** Notes that these rules have kept these sessions out. */
export const saveKeptOut = (db: Namespace, exclusions: NonNullable<MemoryRules["exclusions"]>): Query<void> =>
  insertRows(
    db,
    "forkleaf_kept_out",
    exclusions.flatMap(({ rule, keptOut = [] }) =>
      keptOut.map(({ sessionId, parentSessionId }) => ({
        rule_key: digest(rule),
        session_key: digest(sessionId),
        session_id: escape(sessionId),
        parent_session_id: escapeOptional(parentSessionId),
      })),
    ),
    "ON CONFLICT DO NOTHING",
  )

/** The prints of all that `redact` was given. */
export const allSecretPrints = (db: Namespace): Query<ReadonlyArray<SecretPrint>> =>
  newRows(
    db,
    db.sql<SecretPrint>`SELECT digest, salt, length, checksum FROM forkleaf_secrets WHERE ${db.namespaceFilter} ORDER BY digest`,
  )

/** Stores the prints of secrets. */
export const saveSecretPrints = (db: Namespace, prints: ReadonlyArray<SecretPrint>): Query<void> =>
  insertRows(
    db,
    "forkleaf_secrets",
    prints.map((print) => ({ ...print })),
    "ON CONFLICT DO NOTHING",
  )

interface Settings {
  readonly keepFootprint: boolean
  /** The leaves up to this key were stored in format 1 or 2. */
  readonly upgradedAtKey: number
}

/** The namespace's settings. */
export const settingsOf = (db: Namespace): Query<Settings> =>
  Effect.map(
    rowsOfFormat3(
      db,
      db.sql<{ name: string; value: number }>`SELECT name, value FROM forkleaf_settings WHERE ${db.namespaceFilter}`,
    ),
    (rows) => {
      const values = new Map(rows.map(({ name, value }) => [name, value]))
      return { keepFootprint: values.get("keep_footprint") !== 0, upgradedAtKey: values.get("upgraded_at_key") ?? 0 }
    },
  )

/** Says whether footprints are stored from now on. */
export const saveKeepFootprint = (db: Namespace, isKept: boolean): Query<void> =>
  insertRows(
    db,
    "forkleaf_settings",
    [{ name: "keep_footprint", value: Number(isKept) }],
    "ON CONFLICT (namespace, name) DO UPDATE SET value = excluded.value",
  )
