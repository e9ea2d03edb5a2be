import * as Schema from "effect/Schema"

const listOf = <Fields extends Schema.Struct.Fields>(
  fields: Fields,
): Schema.optional<Schema.$Array<Schema.Struct<Fields>>> => Schema.optional(Schema.Array(Schema.Struct(fields)))

/** What a memory keeps out, as its export tells it to another memory. */
export const MemoryRules = Schema.Struct({
  /** The rules of `exclude`, each with the sessions that it has kept out, whose sub-agents stay out too. */
  exclusions: listOf({
    rule: Schema.NonEmptyString,
    keptOut: listOf({ sessionId: Schema.String, parentSessionId: Schema.optional(Schema.String) }),
  }),
  /** What is kept of each secret that `redact` removed. It can confirm a guess, but does not give the secret back. */
  secrets: listOf({
    length: Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: 2 ** 31 - 1 })),
    checksum: Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: 2 ** 16 - 1 })),
    salt: Schema.String.check(Schema.isPattern(/^[\w-]{1,64}$/)),
    digest: Schema.String.check(Schema.isPattern(/^[\da-f]{1,64}$/)),
  }),
  /** The names and folders by which an excluded or a renamed project is known again. */
  names: listOf({
    project: Schema.String,
    kind: Schema.Literals(["project", "main", "worktree"]),
    name: Schema.String,
    repository: Schema.optional(Schema.String),
    seenAt: Schema.Finite,
  }),
  keepFootprint: Schema.optional(Schema.Literal(false)),
})
/** A memory's exclusions and redactions, without the secrets. */
export type MemoryRules = typeof MemoryRules.Type
