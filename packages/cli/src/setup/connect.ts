import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { ingestLayer } from "../archiving/ingestLayer.ts"
import { printReport } from "../archiving/summary.ts"
import { syncNow } from "../archiving/sync.ts"
import { AlreadyReported } from "../failure.ts"
import { Json } from "../globals.ts"
import { bold, note, oneLine, printResult, write } from "../output.ts"
import { isServerUrl, storeLocation } from "../store.ts"
import type { App } from "./apps.ts"
import { applyChanges, type FileChange, isChange, planSetup, planUndo } from "./changes.ts"
import { appNames, appsNamed, appsWanted } from "./choose.ts"
import { launchFromFlags } from "./launch.ts"
import { readReceipts } from "./receipts.ts"
import type { Setting } from "./Setting.ts"

interface Options {
  readonly names: ReadonlyArray<string>
  readonly dryRun: boolean
  readonly noFootprint: boolean
}

/** A line for people, which `--json` leaves out. */
const say = (line: string) => Json.use((asJson) => (asJson ? Effect.void : write(`${line}\n`)))

const describe = ({ file, added, removed }: FileChange): string => {
  const part = (verb: string, settings: ReadonlyArray<Setting>) =>
    settings.length === 0 ? [] : [`${verb} ${settings.map(({ label }) => label).join(", ")}`]
  return `  ${oneLine(file.path)}: ${[...part("remove", removed), ...part("add", added)].join("; ")}`
}

/** Says what changes for an app, and makes that change. A failure costs only this app. */
const change = Effect.fnUntraced(function* <E extends Error>(
  app: App,
  planned: Effect.Effect<ReadonlyArray<FileChange>, E>,
  dryRun: boolean,
) {
  const outcome = yield* Effect.result(
    Effect.gen(function* () {
      const changes = yield* planned
      const made = changes.filter(isChange)
      yield* say([`${bold(app.name)}${made.length > 0 ? "" : ": nothing to change"}`, ...made.map(describe)].join("\n"))
      if (!dryRun) yield* applyChanges(app, changes)
      if (app.advice !== undefined && made.some(({ added }) => added.length > 0)) yield* say(`  ${app.advice}`)
      return made.map(({ file }) => file.path)
    }),
  )
  if (Result.isSuccess(outcome)) return { app: app.name, changed: outcome.success.length > 0, files: outcome.success }
  const { name: _tag, message } = outcome.failure
  yield* note(`forkleaf: ${app.name}: ${message}`)
  return { app: app.name, changed: false, files: [], error: { _tag, message } }
})

const failIfAnyDid = (apps: ReadonlyArray<object>) =>
  apps.some((app) => "error" in app) ? Effect.fail(new AlreadyReported()) : Effect.void

const storageNotice = Effect.map(storeLocation, (location) =>
  [
    "forkleaf stores your conversations with coding agents, past and future, with secrets redacted,",
    `in ${isServerUrl(location) ? "the PostgreSQL database that FORKLEAF_STORE names" : oneLine(location)}. Every connected agent can search them.`,
    '"forkleaf exclude" keeps a project out, and "forkleaf setup --undo" disconnects.\n',
  ].join("\n"),
)

/** `forkleaf setup`: connects the apps, and archives what they already have. */
export const connect = Effect.fnUntraced(function* ({ names, dryRun, noFootprint }: Options) {
  const launch = yield* launchFromFlags
  const wanted = yield* appsWanted(names)
  yield* say(yield* storageNotice)
  if (wanted.length === 0) yield* say(`No app to connect was found. To connect one anyway, name it: ${appNames}.`)
  const changeAll = Effect.forEach(wanted, (app) => change(app, planSetup(app, launch), dryRun))

  if (dryRun) {
    const apps = yield* changeAll
    yield* printResult({ apps }, () => ["", "This was a dry run: nothing was changed or stored."])
    return yield* failIfAnyDid(apps)
  }
  // The memory opens first, so that no app is connected to one that cannot.
  yield* Effect.gen(function* () {
    const apps = yield* changeAll
    yield* say("\nArchiving the sessions on this machine.")
    yield* printReport(yield* syncNow({ noRedact: false, noFootprint, withFootprint: false }), { apps })
    yield* failIfAnyDid(apps)
  }).pipe(Effect.provide(ingestLayer))
})

/** `forkleaf setup --undo`. */
export const disconnect = Effect.fnUntraced(function* ({ names, dryRun }: Options) {
  const launch = yield* launchFromFlags
  const connected = Object.values(yield* readReceipts).map(({ app }) => app)
  const chosen = (yield* appsNamed(names)).filter((app) => names.length > 0 || connected.includes(app.name))
  const apps = yield* Effect.forEach(chosen, (app) => change(app, planUndo(app, launch), dryRun))
  const ending = dryRun
    ? "This was a dry run: nothing was changed."
    : "Settings that setup did not add stay, and so do the stored conversations."
  yield* printResult({ apps }, () => [apps.length > 0 ? "" : "There is nothing to undo.", ending])
  yield* failIfAnyDid(apps)
})
