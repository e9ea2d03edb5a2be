// What a tenant has asked to keep out: projects and folders, and secrets.
import * as Effect from "effect/Effect"
import { digest } from "../tree/Node.ts"
import type { SecretPrint } from "../tree/secrets.ts"
import { escape, insertRows, type Namespace, newRows, type Query, unescape } from "./Namespace.ts"

/** The rules of `exclude`, sorted. */
export const allExclusions = (db: Namespace): Query<ReadonlyArray<string>> =>
  Effect.map(newRows(db, db.sql<{ rule: string }>`SELECT rule FROM forkleaf_exclusions WHERE ${db.mine}`), (rows) =>
    rows.map((row) => unescape(row.rule)).sort(),
  )

/** Adds a rule, unless it is there. */
export const saveExclusion = (db: Namespace, rule: string): Query<void> =>
  insertRows(db, "forkleaf_exclusions", [{ key: digest(rule), rule: escape(rule) }], "ON CONFLICT DO NOTHING")

/** Deletes a rule, and says whether it was there. */
export const deleteExclusion = ({ sql, mine }: Namespace, rule: string): Query<boolean> =>
  Effect.map(
    sql`DELETE FROM forkleaf_exclusions WHERE ${mine} AND key = ${digest(rule)} RETURNING key`,
    (rows) => rows.length > 0,
  )

/** The prints of all that `redact` was given. */
export const allSecretPrints = (db: Namespace): Query<ReadonlyArray<SecretPrint>> =>
  newRows(
    db,
    db.sql<SecretPrint>`SELECT digest, salt, length, checksum FROM forkleaf_secrets WHERE ${db.mine} ORDER BY digest`,
  )

/** Stores the prints of secrets. */
export const saveSecretPrints = (db: Namespace, prints: ReadonlyArray<SecretPrint>): Query<void> =>
  insertRows(
    db,
    "forkleaf_secrets",
    prints.map((print) => ({ ...print })),
    "ON CONFLICT DO NOTHING",
  )
