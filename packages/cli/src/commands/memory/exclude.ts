import { existsSync, realpathSync } from "node:fs"
import { isAbsolute, resolve } from "node:path"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { MemoryTree } from "forkleaf/memory-tree"
import { expandHome } from "#ingest/internal/home"
import { isExcluded } from "#memory-tree/internal/tree/exclusion"
import { UsageError } from "../../failure.ts"
import { switchFlag } from "../../flags.ts"
import { Json } from "../../globals.ts"
import { shellWord } from "../../memory/render.ts"
import { note, oneLine, plural, printResult } from "../../output.ts"
import { placeAt } from "../../placeAt.ts"
import { memoryLayer } from "../../store.ts"

/**
 * The rules that a text stands for. A path is a folder, under both its names if a link leads to it. A name is the stored
 * project that ends in it, else a folder here, else a project that is yet to come.
 */
const rulesFor = Effect.fnUntraced(function* (typed: string) {
  // Any text will do for the home folder, so reading it cannot fail.
  const text = yield* Effect.orDie(expandHome(typed))
  const folder = resolve(text)
  const asFolder = existsSync(folder) ? [...new Set([folder, realpathSync(folder)])] : [folder]
  if (isAbsolute(text) || /^\.\.?(?:[/\\]|$)/.test(text)) return asFolder
  return yield* MemoryTree.use((memory) => memory.resolveProject(text)).pipe(
    Effect.map((project) => [project]),
    Effect.catchTag("ProjectNotFound", () => Effect.succeed(existsSync(folder) ? asFolder : [text])),
  )
})

const exclude = Effect.fnUntraced(function* (typed: string) {
  const memory = yield* MemoryTree
  const rules = yield* rulesFor(typed)
  for (const rule of rules) yield* memory.exclude(rule)
  // The memory learns now what the folder is, since it may be moved or deleted before a session of it comes.
  const folders = rules.filter((rule) => isAbsolute(rule) && existsSync(rule))
  const places = yield* Effect.forEach(folders, placeAt)
  const wholeProjects = places.filter(({ folder, repository }) => repository?.main === folder)
  const projects = yield* Effect.forEach(wholeProjects, memory.projectAt)
  if (yield* Json) return
  for (const { project, sessions } of (yield* memory.stats).projects) {
    if (project === undefined || !isExcluded([...rules, ...projects], { project })) continue
    const erase = `forkleaf forget --project ${shellWord(project)}`
    yield* note(`The memory still has ${plural(sessions, "session")} from before. To erase: ${erase}`)
  }
})

const unexclude = Effect.fnUntraced(function* (typed: string) {
  const memory = yield* MemoryTree
  const stored = yield* memory.exclusions
  const meant = stored.includes(typed) ? [typed] : yield* rulesFor(typed)
  const exact = stored.filter((rule) => meant.includes(rule))
  // Once its project is forgotten, only the rule itself still has the whole name.
  const byEnd = stored.filter((rule) => isExcluded([typed], { project: rule }) && !isAbsolute(typed))
  const rules = exact.length === 0 && byEnd.length === 1 ? byEnd : exact
  if (rules.length === 0) yield* note(`No rule is named ${JSON.stringify(typed)}.`)
  for (const rule of rules) yield* memory.unexclude(rule)
})

export const command = Command.make(
  "exclude",
  {
    target: Argument.String("project-or-folder").pipe(
      Argument.withDescription("What to keep out; without it, the rules are listed"),
      Argument.optional,
    ),
    undo: switchFlag("undo", "Take the rule back, so that the next sync archives it"),
  },
  Effect.fnUntraced(function* ({ target, undo }) {
    const typed = Option.getOrUndefined(target)
    if (typed === "" || (undo && typed === undefined))
      return yield* new UsageError({ message: "Name a project or a folder." })
    if (typed !== undefined) yield* undo ? unexclude(typed) : exclude(typed)
    const excluded = yield* MemoryTree.use((memory) => memory.exclusions)
    yield* printResult({ excluded }, () =>
      excluded.length === 0
        ? ["Nothing is excluded."]
        : ["Kept out of the memory:", ...excluded.map((rule) => `  ${oneLine(rule)}`)],
    )
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Keep a project or a folder out of the memory, or list those that are"))

export const json = "{ excluded }"
