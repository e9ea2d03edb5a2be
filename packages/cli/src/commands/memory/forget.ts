import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { MemoryTree } from "forkleaf/memory-tree"
import { UsageError } from "../../failure.ts"
import { optionalFlag, switchFlag } from "../../flags.ts"
import { Json } from "../../globals.ts"
import { warnNotErased } from "../../memory/notices.ts"
import { shellWord } from "../../memory/render.ts"
import { oneLine, plural, printResult, warn } from "../../output.ts"
import { projectNamed } from "../../project.ts"
import { memoryLayer } from "../../store.ts"

const indented = (ids: ReadonlyArray<string>): ReadonlyArray<string> => ids.map((id) => `  ${oneLine(id)}`)

const forgotLines = (sessionIds: ReadonlyArray<string>): ReadonlyArray<string> => [
  `Forgot ${plural(sessionIds.length, "session")}. Copies in git and in source files remain.`,
  ...indented(sessionIds),
]

/** The stored ids that merely start with this one. */
const idsStartingWith = (id: string) =>
  MemoryTree.use((memory) => memory.resolveId(id)).pipe(
    Effect.map((whole) => (whole === id ? [] : [whole])),
    Effect.catchTags({
      AmbiguousId: ({ candidates }) => Effect.succeed(candidates),
      NodeNotFound: () => Effect.succeed([]),
    }),
  )

const forget = Effect.fnUntraced(function* (session: string) {
  const report = yield* MemoryTree.use((memory) => memory.forget(session))
  const wholeIds = report.sessionIds.length === 0 ? yield* idsStartingWith(session) : []
  if (wholeIds.length > 0) {
    const advice = `Nothing was erased: forget takes only a whole id, and ${oneLine(session)} is just the start of`
    yield* printResult({ ...report, wholeIds }, () => [advice, ...indented(wholeIds)])
    if (yield* Json) yield* warn(`${advice} ${wholeIds.join(", ")}`)
    return
  }
  yield* printResult(report, () =>
    report.sessionIds.length === 0
      ? [`Nothing is stored under ${oneLine(session)}. A tombstone keeps it from being archived.`]
      : forgotLines(report.sessionIds),
  )
  if (!report.erased) yield* warnNotErased
})

const forgetProject = Effect.fnUntraced(function* (flag: string, dryRun: boolean) {
  const memory = yield* MemoryTree
  const project = yield* memory.resolveProject((yield* projectNamed(flag)) ?? flag)
  const report = yield* memory.forgetProject(project, { dryRun })
  const { sessionIds, erased } = report
  yield* printResult(report, () =>
    dryRun
      ? [
          `Would forget ${plural(sessionIds.length, "session")} of ${oneLine(project)}. Nothing was erased.`,
          ...indented(sessionIds),
        ]
      : [...forgotLines(sessionIds), `To keep its new sessions out too: forkleaf exclude ${shellWord(project)}`],
  )
  if (!erased && !dryRun) yield* warnNotErased
})

const unforget = Effect.fnUntraced(function* (session: string) {
  const report = yield* MemoryTree.use((memory) => memory.unforget(session))
  yield* printResult(report, () => [
    report.sessionIds.length === 0
      ? `${oneLine(session)} has no tombstone.`
      : `Lifted ${plural(report.sessionIds.length, "tombstone")}. Archive or sync to bring the words back.`,
  ])
})

export const command = Command.make(
  "forget",
  {
    session: Argument.String("session").pipe(Argument.withDescription("The session's whole id"), Argument.optional),
    undo: switchFlag("undo", "Lift its tombstone, so that it can be archived again"),
    project: optionalFlag("project", "P", 'Forget every session of this project; "." is the one that you are in'),
    dryRun: switchFlag("dry-run", "With --project: only list what would be forgotten"),
  },
  Effect.fnUntraced(function* ({ session: argument, undo, project, dryRun }) {
    const refuse = (message: string): UsageError => new UsageError({ message })
    const session = Option.getOrUndefined(argument)
    if (project !== undefined) {
      if (session !== undefined) return yield* refuse("Give a session's id or --project, not both.")
      if (undo) return yield* refuse("--undo takes a session's id: a tombstone does not know its project.")
      return yield* Effect.provide(forgetProject(project, dryRun), memoryLayer)
    }
    if (session === undefined) return yield* refuse("Give a session's id, or --project.")
    if (dryRun) return yield* refuse("--dry-run needs --project.")
    return yield* Effect.provide(undo ? unforget(session) : forget(session), memoryLayer)
  }),
).pipe(Command.withDescription("Erase a session and its sub-agents, or a project, and keep them from coming back"))

export const json = "{ sessionIds, erased }"
