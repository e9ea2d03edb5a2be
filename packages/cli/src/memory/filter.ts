// The flags that pick sessions, which several commands share.
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { MemoryTree, readTimeBound, type SessionFilter } from "forkleaf/memory-tree"
import { UsageError } from "../failure.ts"
import { optionalFlag } from "../flags.ts"
import { warn } from "../output.ts"
import { projectFlag, projectNamed } from "../project.ts"

/** `--project`, `--since`, `--until` and `--source`. */
export const filterFlags = {
  project: projectFlag,
  since: optionalFlag("since", "D", 'Only sessions from this date on: 2025-03-31, 2025-03, "2 weeks ago"'),
  until: optionalFlag("until", "D", "Only sessions up to the end of this date"),
  source: optionalFlag("source", "S", 'Only sessions from this app or format, such as claude-code; "stats" lists them'),
}

/** A flag that takes a whole number, of at least `least`. */
export const countFlag = (name: string, least: number, description: string): Flag.Flag<number | undefined> =>
  Flag.Int(name).pipe(
    Flag.withMetavar("N"),
    Flag.withDescription(description),
    Flag.filter(
      (count) => count >= least,
      () => (least === 1 ? "a number above 0" : `${least} or more`),
    ),
    Flag.withDefault(undefined),
  )

const boundOf = Effect.fnUntraced(function* (flag: "since" | "until", text: string | undefined) {
  if (text === undefined) return undefined
  const message = `--${flag} cannot read ${JSON.stringify(text)}. Write a date such as 2025-03-31, 2025-03 or "2 weeks ago".`
  return (yield* readTimeBound(flag, text, "local")) ?? (yield* new UsageError({ message }))
})

/** The whole name of the project that `--project` gives. One that is not stored matches nothing, and a warning says so. */
export const projectOf = Effect.fnUntraced(function* (flag: string | undefined) {
  const name = yield* projectNamed(flag)
  if (name === undefined) return undefined
  return yield* MemoryTree.use((memory) => memory.resolveProject(name)).pipe(
    Effect.catchTag(["AmbiguousProject", "ProjectNotFound"], ({ message }) => Effect.as(warn(message), name)),
  )
})

/** The filter that those flags describe. */
export const filterOf = Effect.fnUntraced(function* (flags: Record<keyof typeof filterFlags, string | undefined>) {
  const since = yield* boundOf("since", flags.since)
  const until = yield* boundOf("until", flags.until)
  return { since, until, project: yield* projectOf(flags.project), source: flags.source } satisfies SessionFilter
})
