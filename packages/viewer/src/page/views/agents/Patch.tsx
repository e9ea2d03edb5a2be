import { parsePatch } from "diff/lib/patch/parse.js"
import type { VNode } from "preact"
import { useMemo, useState } from "preact/hooks"
import type { ChangedFile } from "../../../api/agents.ts"
import { plural } from "../../lib/format.ts"
import { visible } from "../../lib/visible.ts"
import { Prose, SHORT } from "../../text/Prose.tsx"

const LINES_AT_A_TIME = 1000

interface Line {
  readonly kind: "hunk" | "same" | "added" | "removed" | "marker"
  readonly text: string
  readonly before?: number
  readonly after?: number
}

const CONFLICT_MARKER = /^\+(?:<{7}|={7}|>{7}|\|{7})(?:\s|$)/

const linesOf = (patch: string): ReadonlyArray<Line> =>
  parsePatch(patch)
    .flatMap(({ hunks }) => hunks)
    .flatMap(({ oldStart, newStart, lines }) => {
      let [before, after] = [oldStart, newStart]
      const numbered = lines.map((text): Line => {
        if (text.startsWith("+")) return { kind: CONFLICT_MARKER.test(text) ? "marker" : "added", text, after: after++ }
        if (text.startsWith("-")) return { kind: "removed", text, before: before++ }
        return text.startsWith("\\") ? { kind: "hunk", text } : { kind: "same", text, before: before++, after: after++ }
      })
      return oldStart > 1 ? [{ kind: "hunk", text: "⋯" } satisfies Line, ...numbered] : numbered
    })

/** Whether lines with a carriage return stand beside lines without. A change of them alone would show as none. */
const mixesLineEnds = (lines: ReadonlyArray<Line>): boolean => {
  const ends = lines.filter(({ kind }) => kind !== "hunk").map(({ text }) => text.endsWith("\r"))
  return ends.includes(true) && ends.includes(false)
}

/** What a patch says of a file beside its lines. */
const notesOn = ({ patch, isBinary, status }: ChangedFile, lines: ReadonlyArray<Line>): ReadonlyArray<string> => {
  const [, from, to] = /\nold mode (\d+)\nnew mode (\d+)\n/.exec(patch) ?? []
  return [
    ...(mixesLineEnds(lines) ? ["Its line ends differ: ⟨CR⟩ marks CRLF."] : []),
    ...(status === "renamed" && !isBinary && lines.length === 0 ? ["None of its lines changes."] : []),
    ...(isBinary ? ["It is a binary file."] : []),
    ...(from === undefined ? [] : [`Its mode changes from ${from} to ${to}.`]),
    ...(patch.includes("\nnew file mode 100755\n") ? ["It is executable."] : []),
    ...(patch.includes("\nnew file mode 120000\n") ? ["It is a symbolic link."] : []),
  ]
}

/** The changed lines of one file. */
export const Patch = ({ file }: { readonly file: ChangedFile }): VNode => {
  const lines = useMemo(() => linesOf(file.patch), [file.patch])
  const [limit, setLimit] = useState(LINES_AT_A_TIME)
  const notes = useMemo(() => notesOn(file, lines), [lines])
  const showsEnds = useMemo(() => mixesLineEnds(lines), [lines])
  const shown = (text: string): string => (showsEnds ? text.replace(/\r$/, "⟨CR⟩") : text)
  return (
    <div class="patch">
      {(notes.length > 0 || lines.length === 0) && <p class="muted">{notes.join(" ") || "It is empty."}</p>}
      {lines.slice(0, limit).map(({ kind, text, before, after }) => (
        <div class={`line ${kind}`}>
          <span class="count">{before}</span>
          <span class="count">{after}</span>
          {/* A minified file is one very long line. */}
          <div>
            {text.length > SHORT.characters ? (
              <Prose text={shown(text)} fold={SHORT} form="source" />
            ) : (
              visible(shown(text))
            )}
          </div>
        </div>
      ))}
      {lines.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit + LINES_AT_A_TIME)}>
          Show more ({plural(lines.length - limit, "line")} left)
        </button>
      )}
    </div>
  )
}
