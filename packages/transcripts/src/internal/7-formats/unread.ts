import type { Fields } from "../fields.ts"

/** Files that people are likely to try, and that are not read. Naming them spares a search for the cause. */
const unread: ReadonlyArray<readonly [what: string, recognises: (value: Fields) => boolean]> = [
  ["the output of `codex exec --json`, not a rollout file", ({ type }) => type === "thread.started"],
  ["a log of Antigravity CLI, which is not read", (value) => "step_index" in value && "source" in value],
  ["Cline's compacted copy of a session, not its `.messages.json`", (value) => "source_prefix_hash" in value],
]

/** What a value is, if it belongs to a format that is known but has no reader. */
export const unreadFormatOf = (value: Fields): string | undefined =>
  unread.find(([, recognises]) => recognises(value))?.[0]
