import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { decodeInput, InvalidInput } from "#core/input/decode"

const detail = { detail: Schema.String }

const StoreErrorReason = Schema.Union([
  InvalidInput,
  Schema.TaggedStruct("CannotOpen", detail),
  Schema.TaggedStruct("NotAStore", detail),
  Schema.TaggedStruct("NewerFormat", { found: Schema.Int, supported: Schema.Int }),
  Schema.TaggedStruct("AccessDenied", detail),
  Schema.TaggedStruct("Unavailable", detail),
  Schema.TaggedStruct("Full", detail),
  Schema.TaggedStruct("IoFailed", detail),
  Schema.TaggedStruct("Damaged", detail),
  Schema.TaggedStruct("Closed", {}),
])

/** The store could not be opened, read or written, or it refused a malformed call. A failed write changes nothing. */
export class StoreError extends Schema.TaggedError<StoreError>()("StoreError", {
  /** The file's path, or the server's URL without its password. It is empty for `InvalidInput`. */
  store: Schema.String,
  reason: StoreErrorReason,
  /** The database's `SqlError`. */
  cause: Schema.optional(Schema.Defect()),
}) {
  override get message(): string {
    const { store, reason } = this
    switch (reason._tag) {
      case "InvalidInput":
        return reason.detail
      case "CannotOpen":
        return `Cannot open the memory at ${store}: ${reason.detail}. Check that location, or choose another store.`
      case "NotAStore":
        return `${store} is not a forkleaf memory: ${reason.detail}. It was left as it is; choose another store.`
      case "NewerFormat":
        return `The memory at ${store} has format ${reason.found}, and this forkleaf reads up to ${reason.supported}. Upgrade forkleaf.`
      case "AccessDenied":
        return `No access to the memory at ${store}: ${reason.detail}. Check the credentials and permissions.`
      case "Unavailable":
        return `The memory at ${store} is not answering: ${reason.detail}. Try again when it is back.`
      case "Full":
        return `There is no room to write to the memory at ${store}: ${reason.detail}. Free some space and try again.`
      case "IoFailed":
        return `The disk did not read or write the memory at ${store}: ${reason.detail}. It may be full, over a quota, or failing.`
      case "Closed":
        return `The memory at ${store} was used after its Layer had closed. Use it within that Layer's scope.`
      case "Damaged":
        return `The memory at ${store} is damaged: ${reason.detail}. Run "forkleaf check", and restore a backup or an export.`
    }
  }
}

/** Decodes the arguments of `callee`. */
export const decodeArguments = <A>(
  callee: string,
  schema: Schema.Decoder<A>,
  given: unknown,
): Effect.Effect<A, StoreError> =>
  Effect.mapError(decodeInput(callee, schema, given), (reason) => new StoreError({ store: "", reason }))

/** Nothing in the namespace has this id. */
export class NodeNotFound extends Schema.TaggedError<NodeNotFound>()("NodeNotFound", { id: Schema.String }) {
  override get message(): string {
    return `No session, leaf or summary has the id ${JSON.stringify(this.id)}. Search, or list the tree, to find one.`
  }
}

const NAMES_SHOWN = 20

const listed = (names: ReadonlyArray<string>): string => {
  const shown = names.slice(0, NAMES_SHOWN).map((name) => JSON.stringify(name))
  return shown.join(", ") + (names.length > NAMES_SHOWN ? `, and ${names.length - NAMES_SHOWN} more` : "")
}

/** Several ids start with this one. `candidates` has the first of them. */
export class AmbiguousId extends Schema.TaggedError<AmbiguousId>()("AmbiguousId", {
  id: Schema.String,
  candidates: Schema.Array(Schema.String),
}) {
  override get message(): string {
    return `Several ids start with ${JSON.stringify(this.id)}: ${listed(this.candidates)}. Give more of it.`
  }
}

/** The names of several projects end in this one. `candidates` has them. */
export class AmbiguousProject extends Schema.TaggedError<AmbiguousProject>()("AmbiguousProject", {
  project: Schema.String,
  candidates: Schema.Array(Schema.String),
}) {
  override get message(): string {
    return `Several projects end in ${JSON.stringify(this.project)}: ${listed(this.candidates)}. Give more of the name.`
  }
}

/** No project has this name, or ends in it. `candidates` are all that there are. */
export class ProjectNotFound extends Schema.TaggedError<ProjectNotFound>()("ProjectNotFound", {
  project: Schema.String,
  candidates: Schema.Array(Schema.String),
}) {
  override get message(): string {
    const name = JSON.stringify(this.project)
    if (this.candidates.length === 0) return `No project is named ${name}: the memory has no projects yet.`
    return `No project is named ${name}. The memory has ${listed(this.candidates)}.`
  }
}

/** No command is known that would reopen this node. */
export class CannotResume extends Schema.TaggedError<CannotResume>()("CannotResume", {
  id: Schema.String,
  detail: Schema.String,
}) {
  override get message(): string {
    return `${JSON.stringify(this.id)} cannot be reopened: ${this.detail}. It can still be read, with "forkleaf show".`
  }
}
