import * as Schema from "effect/Schema"
import { InvalidInput } from "forkleaf/core"

const file = { path: Schema.String, detail: Schema.String }

/** A turn could not be recorded or read: the input is invalid, a file is damaged, or the store is out of reach. */
export class EpisodicStoreError extends Schema.TaggedError<EpisodicStoreError>()("EpisodicStoreError", {
  reason: Schema.Union([InvalidInput, Schema.TaggedStruct("Damaged", file), Schema.TaggedStruct("Inaccessible", file)]),
}) {
  override get message(): string {
    const { reason } = this
    switch (reason._tag) {
      case "InvalidInput":
        return reason.detail
      case "Damaged":
        return `The turn file ${reason.path} is damaged: ${reason.detail}. Restore it, or move it out of the store.`
      case "Inaccessible":
        return `Cannot use ${reason.path}: ${reason.detail}. Check the store's path, permissions and free space.`
    }
  }
}
