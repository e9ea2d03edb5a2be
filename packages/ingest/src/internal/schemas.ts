import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { Conversation } from "forkleaf/core"
import { formatNames } from "forkleaf/transcripts"
import type { Archivable, IngestOptions } from "../options.ts"

type Bytes = Extract<Archivable, { readonly bytes: unknown }>["bytes"]
type OnEvent = NonNullable<IngestOptions["onEvent"]>

const bytes = Schema.declare((value): value is Bytes => Stream.isStream(value), { expected: "a Stream" })
const onEvent = Schema.declare((value): value is OnEvent => Predicate.isFunction(value), { expected: "a function" })
const format = Schema.optional(Schema.Literals(formatNames))
const text = Schema.optional(Schema.NonEmptyString)

const flag = Schema.optional(Schema.Boolean)

const common = { redact: flag, keepFootprint: flag, onEvent: Schema.optional(onEvent) }

/** The schemas of the public types with these names. */
export const schemas = {
  Archivable: Schema.Union([Schema.String, Schema.Struct({ name: Schema.String, bytes }), Schema.toType(Conversation)]),
  IngestOptions: Schema.Struct(common),
  ArchiveOptions: Schema.Struct({ ...common, format, project: text, sessionId: text, memoryPath: text }),
  SyncOptions: Schema.Struct({ ...common, home: text }),
  PreviewOptions: Schema.Struct({ ...common, format, findProjects: flag }),
}
