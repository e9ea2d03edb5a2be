import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { MemoryTree, type Stats } from "forkleaf/memory-tree"
import { EMPTY_MEMORY } from "../../memory/notices.ts"
import { columns, fit, wrap } from "../../memory/width.ts"
import { bold, dim, oneLine, plural, printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

const WEEKS_SHOWN = 12
const LONGEST_BAR = 40

const row = (sessions: number, name: string): string => fit(`${String(sessions).padStart(7)}  ${oneLine(name)}`)

const section = (heading: string, rows: ReadonlyArray<string>): ReadonlyArray<string> =>
  rows.length === 0 ? [] : ["", bold(heading), ...rows]

const weekRows = (all: Stats["weeks"]): ReadonlyArray<string> => {
  const weeks = all.slice(-WEEKS_SHOWN)
  const room = Math.max(1, Math.min(LONGEST_BAR, columns() - 22))
  const most = Math.max(room, ...weeks.map(({ sessions }) => sessions))
  const rows = weeks.map(
    ({ week, sessions }) => `${row(sessions, week)}  ${dim("█".repeat(Math.ceil((sessions * room) / most)))}`,
  )
  const earlier = all.slice(0, -WEEKS_SHOWN).reduce((sum, { sessions }) => sum + sessions, 0)
  return earlier === 0 ? rows : [row(earlier, "earlier"), ...rows]
}

const linesOf = ({
  store,
  bytes,
  sessions,
  turns,
  summaries,
  projects,
  sources,
  weeks,
}: Stats): ReadonlyArray<string> => [
  ...wrap(`${oneLine(store)}, ${(bytes / 1e6).toFixed(1)} MB`),
  ...wrap([plural(sessions, "session"), plural(turns, "turn"), plural(summaries, "summary", "summaries")].join(", ")),
  ...(sessions === 0 ? wrap(EMPTY_MEMORY) : []),
  ...section(
    "Sessions by project",
    projects.map(({ project = "(no project)", sessions }) => row(sessions, project)),
  ),
  ...section(
    "By app",
    sources.map(({ source = "(not known)", sessions }) => row(sessions, source)),
  ),
  ...section("By week, from its Monday", weekRows(weeks)),
]

export const command = Command.make(
  "stats",
  {},
  Effect.fnUntraced(function* () {
    const stats = yield* MemoryTree.use((memory) => memory.stats)
    yield* printResult(stats, () => linesOf(stats))
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Say where the memory is, its size, and its sessions by project, app and week"))

export const json = "{ store, bytes, sessions, turns, summaries, projects, sources, weeks }"
