import * as Schema from "effect/Schema"

/** What a session did, beside what was said. It comes from the tool calls, and holds none of their output. */
export const Footprint = Schema.Struct({
  /** The paths that it edited: relative to `cwd` if they are inside it. */
  files: Schema.Array(Schema.String),
  /** The shell commands that it ran. */
  commands: Schema.Array(Schema.String),
  /** The hashes of the commits that it made, as short or as long as git printed them. */
  commits: Schema.Array(Schema.String),
  branch: Schema.optional(Schema.String),
  cwd: Schema.optional(Schema.String),
})
/** The files that a session edited, the commands that it ran and the commits that it made. */
export type Footprint = typeof Footprint.Type
