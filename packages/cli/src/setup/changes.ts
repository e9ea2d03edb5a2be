// One app's changes: all are planned before any is made, so an app with a file that cannot be edited is left whole.
import spawn from "cross-spawn"
import * as Effect from "effect/Effect"
import type * as Result from "effect/Result"
import which from "which"
import type { App, Launch, SettingsFile } from "./apps.ts"
import { missingFolders, readText, removeIfEmpty, requireWritable, writeText } from "./files.ts"
import { jsonc } from "./jsonc.ts"
import { type Plan, planFile } from "./plan.ts"
import { type FileReceipt, readReceipts, saveReceipt } from "./receipts.ts"
import { isSetIn, type Setting, type Syntax } from "./Setting.ts"
import { SetupError, type SetupFailure } from "./SetupError.ts"
import { toml } from "./toml.ts"

export interface FileChange extends Plan {
  readonly file: SettingsFile
  readonly earlier: FileReceipt
}

export const isChange = ({ added, removed }: Plan): boolean => added.length + removed.length > 0

export const isOnPath = ({ program }: App): boolean => which.sync(program, { nothrow: true }) !== null

const syntaxOf = (path: string): Syntax => (path.endsWith(".toml") ? toml : jsonc)

const inFile = <A>(path: string, result: Result.Result<A, SetupFailure>): Effect.Effect<A, SetupError> =>
  Effect.mapError(Effect.fromResult(result), (reason) => new SetupError({ path, reason }))

/** What an app lacks, whoever added the rest, and for whichever memory. */
export const missingSettings = Effect.fnUntraced(function* (app: App) {
  const missing: Array<Setting> = []
  for (const { path, settings } of yield* app.files(yield* app.folder, (command) => ["forkleaf", command])) {
    const found = yield* inFile(path, syntaxOf(path).parse((yield* readText(path)) ?? ""))
    missing.push(...settings.filter((setting) => !isSetIn(found, setting)))
  }
  return missing
})

const planOne = Effect.fnUntraced(function* (file: SettingsFile, earlier: FileReceipt) {
  const { path, settings } = file
  const plan = yield* inFile(path, planFile(syntaxOf(path), yield* readText(path), settings, earlier))
  if (isChange(plan)) yield* requireWritable(path)
  return { ...plan, file, earlier } satisfies FileChange
})

/** What it takes to connect an app. */
export const planSetup = Effect.fnUntraced(function* (app: App, launch: Launch) {
  const receipts = yield* readReceipts
  return yield* Effect.forEach(yield* app.files(yield* app.folder, launch), (file) =>
    planOne(file, receipts[file.path] ?? { app: app.name, added: [], folders: missingFolders(file.path) }),
  )
})

/** What it takes to give an app its settings back, also in a folder that it has since moved from. */
export const planUndo = Effect.fnUntraced(function* (app: App, launch: Launch) {
  const files = yield* app.files(yield* app.folder, launch)
  const receipts = Object.entries(yield* readReceipts).filter(([, receipt]) => receipt.app === app.name)
  return yield* Effect.forEach(receipts, ([path, receipt]) =>
    planOne({ ...files.find((file) => file.path === path), path, settings: [] }, receipt),
  )
})

const runApp = Effect.fnUntraced(function* ({ program }: App, path: string, args: ReadonlyArray<string>) {
  const { status, stderr, error } = spawn.sync(program, args, { encoding: "utf8", input: "", timeout: 60_000 })
  if (status === 0) return
  const detail = error?.message ?? (stderr.trim().slice(-300) || `${program} ended with code ${status}`)
  return yield* new SetupError({ path, reason: { _tag: "AppFailed", detail } })
})

const edit = Effect.fnUntraced(function* (app: App, { file, text, added, removed }: FileChange) {
  const { path, ownCommand } = file
  if (ownCommand === undefined || !isOnPath(app)) return yield* writeText(path, text)
  if (removed.length > 0) yield* runApp(app, path, ownCommand.remove)
  if (added.length > 0) yield* runApp(app, path, ownCommand.add)
})

/** The receipt comes first, so that nothing is added that could not be undone. */
export const applyChanges = Effect.fnUntraced(function* (app: App, changes: ReadonlyArray<FileChange>) {
  for (const change of changes) {
    const { file, earlier, receipt } = change
    if (receipt === earlier) continue
    yield* saveReceipt(file.path, { ...earlier, ...receipt })
    if (isChange(change)) yield* Effect.tapError(edit(app, change), () => saveReceipt(file.path, earlier))
  }
  const made = changes.flatMap(({ text, earlier }) => (text === null ? earlier.folders : []))
  yield* Effect.forEach(
    made.toSorted((a, b) => b.length - a.length),
    removeIfEmpty,
  )
}, Effect.uninterruptible)
