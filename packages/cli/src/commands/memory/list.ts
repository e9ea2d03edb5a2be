import { resolve } from "node:path"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { MemoryTree, type SessionNode } from "forkleaf/memory-tree"
import { UsageError } from "../../failure.ts"
import { optionalFlag } from "../../flags.ts"
import { Json } from "../../globals.ts"
import { countFlag, filterFlags, filterOf } from "../../memory/filter.ts"
import { nodeLines } from "../../memory/render.ts"
import { note, oneLine, printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

/** The project and the app are named only where they differ from one session to another. */
const linesOf = (sessions: ReadonlyArray<SessionNode>): ReadonlyArray<string> => {
  const differ = (field: "project" | "source"): boolean => new Set(sessions.map((session) => session[field])).size > 1
  const [namesProject, namesSource] = [differ("project"), differ("source")]
  return sessions.flatMap((session) => {
    const facts = [namesProject && session.project?.split(/[/\\]/).at(-1), namesSource && session.source]
    return nodeLines(session, "", oneLine(facts.filter(Boolean).join(", ")))
  })
}

export const command = Command.make(
  "list",
  {
    ...filterFlags,
    file: optionalFlag("file", "F", "Only sessions that edited this file: its path, or the end of it"),
    commit: optionalFlag("commit", "SHA", "Only the session that made this commit"),
    limit: countFlag("limit", 1, "The most sessions to print (default: 20)"),
  },
  Effect.fnUntraced(function* ({ file: typedFile, commit, limit, ...flags }) {
    if (commit !== undefined && !/^[\da-f]{4,64}$/i.test(commit)) {
      return yield* new UsageError({
        message: `--commit takes a hash of 4 digits or more, as "git rev-parse" prints it.`,
      })
    }
    const file = typedFile?.startsWith("../") ? resolve(typedFile) : typedFile
    const options = { ...(yield* filterOf(flags)), file, commit, limit }
    const sessions = yield* MemoryTree.use((memory) => memory.list(options))
    yield* printResult({ sessions }, () => linesOf(sessions))
    if (sessions.length === 0 && !(yield* Json))
      yield* note('No session matches. "forkleaf stats" says what is archived.')
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("List sessions, newest first: by time, project or app, or by a file or commit"))
