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
