import * as Schema from "effect/Schema"

/** A folder that a session ran in, and what it belongs to. `findPlace` in `forkleaf/git-layer` gives one. */
export const Place = Schema.Struct({
  folder: Schema.String,
  project: Schema.optional(Schema.String),
  repository: Schema.optional(
    Schema.Struct({
      /** Stays the same when its origin or its folder is renamed. Another clone has another, even in the same folder. */
      id: Schema.String,
      /** In epoch milliseconds, or 0 if the file system does not say. */
      createdAt: Schema.Finite,
      /** The folder of its main worktree. */
      main: Schema.String,
      /** The top of the worktree that the session ran in. */
      worktree: Schema.String,
    }),
  ),
})
/** A folder that a session ran in, with its project and repository. */
export type Place = typeof Place.Type
