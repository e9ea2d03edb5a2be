import { resolve } from "node:path"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { MemoryTree, type SessionNode } from "forkleaf/memory-tree"
import { UsageError } from "../../failure.ts"
import { optionalFlag, switchFlag } from "../../flags.ts"
import { Json } from "../../globals.ts"
import { countFlag, filterFlags, filterOf } from "../../memory/filter.ts"
import { noteNoneFound } from "../../memory/notices.ts"
import { nodeLines, projectLabels } from "../../memory/render.ts"
import { wrap } from "../../memory/width.ts"
import { note, oneLine, printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

const DEFAULT_LIMIT = 20

/** What was asked is left out if the title is all of it. */
const gistLines = ({ title, asked, ended }: SessionNode): ReadonlyArray<string> => {
  if (asked === undefined) return []
  const lines = [title.startsWith(asked) ? "" : `asked: ${asked}`, ended ? `ended: ${ended}` : ""]
  return [...lines.filter(Boolean).flatMap((line) => wrap(oneLine(line), "  ")), ""]
}

/** The project and the app are named only where they differ from one session to another. */
const linesOf = (sessions: ReadonlyArray<SessionNode>): ReadonlyArray<string> => {
  const differ = (field: "project" | "source"): boolean => new Set(sessions.map((session) => session[field])).size > 1
  const [namesProject, namesSource] = [differ("project"), differ("source")]
  const labels = projectLabels(sessions.map(({ project }) => project))
  return sessions.flatMap((session) => {
    const facts = [namesProject && labels.get(session.project), namesSource && session.source]
    return [...nodeLines(session, "", oneLine(facts.filter(Boolean).join(", "))), ...gistLines(session)]
  })
}

export const command = Command.make(
  "list",
  {
    ...filterFlags,
    file: optionalFlag("file", "F", "Only sessions that edited this file: its path, or the end of it"),
    commit: optionalFlag("commit", "SHA", "Only the session that made this commit"),
    long: switchFlag("long", "Add each session's first prompt, and how it ended"),
    limit: countFlag("limit", 1, `The most sessions to print (default: ${DEFAULT_LIMIT})`),
  },
  Effect.fnUntraced(function* ({ file: typedFile, commit, long, limit = DEFAULT_LIMIT, ...flags }) {
    if (commit !== undefined && !/^[\da-f]{4,64}$/i.test(commit)) {
      return yield* new UsageError({
        message: `--commit takes a hash of 4 digits or more, as "git rev-parse" prints it.`,
      })
    }
    const file = typedFile?.startsWith("../") ? resolve(typedFile) : typedFile
    // One more than is wanted shows whether there are more.
    const options = { ...(yield* filterOf(flags)), file, commit, long, limit: limit + 1 }
    const found = yield* MemoryTree.use((memory) => memory.list(options))
    const sessions = found.slice(0, limit)
    const more = found.length > limit
    yield* printResult({ sessions, more }, () => linesOf(sessions))
    if (yield* Json) return
    if (more) yield* note("There are older ones. A higher --limit shows them.")
    if (sessions.length === 0) yield* noteNoneFound('No session matches. "forkleaf stats" says what is archived.')
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("List sessions, newest first: by time, project or app, or by a file or commit"))

export const json = "{ sessions, more }"
