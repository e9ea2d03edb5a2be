import * as Schema from "effect/Schema"

const detail = { detail: Schema.String }

const StoreErrorReason = Schema.Union([
  Schema.TaggedStruct("CannotOpen", detail),
  Schema.TaggedStruct("NotAStore", detail),
  Schema.TaggedStruct("NewerFormat", { found: Schema.Int, supported: Schema.Int }),
  Schema.TaggedStruct("AccessDenied", detail),
  Schema.TaggedStruct("Unavailable", detail),
  Schema.TaggedStruct("Full", detail),
  Schema.TaggedStruct("Damaged", detail),
])

/** The store could not be opened, read or written, or it refused a malformed call. A failed write changes nothing. */
export class StoreError extends Schema.TaggedError<StoreError>()("StoreError", {
  /** The file's path, or the server's URL without its password. */
  store: Schema.String,
  reason: StoreErrorReason,
  /** True if an argument was at fault, and not the store. The reason is then `AccessDenied`, or a Layer's `CannotOpen`. */
  isInvalidInput: Schema.optional(Schema.Boolean),
  /** The database's `SqlError`, or the `SchemaError` of bad input. */
  cause: Schema.optional(Schema.Defect()),
}) {
  override get message(): string {
    const { store, reason } = this
    if (this.isInvalidInput && "detail" in reason) return reason.detail
    switch (reason._tag) {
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
      case "Damaged":
        return `The memory at ${store} is damaged: ${reason.detail}. Run "forkleaf check", and restore a backup or an export.`
    }
  }
}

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

/** No project has this name, or several end in it. `candidates` are those several, or else all that there are. */
export class ProjectNotFound extends Schema.TaggedError<ProjectNotFound>()("ProjectNotFound", {
  project: Schema.String,
  isAmbiguous: Schema.Boolean,
  candidates: Schema.Array(Schema.String),
}) {
  override get message(): string {
    const name = JSON.stringify(this.project)
    if (this.isAmbiguous) return `Several projects end in ${name}: ${listed(this.candidates)}. Give more of the name.`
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
