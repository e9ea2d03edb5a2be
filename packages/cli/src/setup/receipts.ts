// What `setup` has added on this machine, by settings file. It lies in the data folder, whichever memory is in use.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { dataHome } from "#ingest/internal/home"
import { readText, writeText } from "./files.ts"
import { Receipt } from "./plan.ts"
import { SetupError } from "./SetupError.ts"

/** With the app whose file it is, and the folders that were made for it. */
const FileReceipt = Schema.Struct({ ...Receipt.fields, app: Schema.String, folders: Schema.Array(Schema.String) })
export type FileReceipt = typeof FileReceipt.Type

const Receipts = Schema.fromJsonString(Schema.Record(Schema.String, FileReceipt))

const receiptsPath = Effect.map(dataHome, (folder) => join(folder, "forkleaf", "setup.json"))

export const readReceipts = Effect.gen(function* () {
  const path = yield* receiptsPath
  return yield* Effect.mapError(
    Schema.decodeEffect(Receipts)((yield* readText(path)) ?? "{}"),
    () =>
      new SetupError({
        path,
        reason: { _tag: "DoesNotParse", detail: "it is not what setup wrote, and can be deleted" },
      }),
  )
})

export const saveReceipt = Effect.fnUntraced(function* (file: string, receipt: FileReceipt) {
  const all = Record.filter({ ...(yield* readReceipts), [file]: receipt }, ({ added }) => added.length > 0)
  yield* writeText(yield* receiptsPath, Record.isEmptyRecord(all) ? null : JSON.stringify(all))
})
