import type { Footprint as Deeds } from "forkleaf/core"
import type { VNode } from "preact"
import { plural } from "../../lib/format.ts"
import { Folded } from "../../parts/Folded.tsx"
import { hasMarks, marked, type Marks } from "../../text/marks.tsx"

/** Whether a footprint has anything to mark. */
export const hasMarksInFootprint = ({ files, commits, commands, errors = [] }: Deeds, marks: Marks): boolean =>
  [...files, ...commits, ...commands, ...errors].some((entry) => hasMarks(entry, marks))

interface FootprintProps {
  readonly footprint: Deeds
  readonly marks: Marks
  /** Unfolds the lists that have a mark, for a hit that was found there. */
  readonly isWanted: boolean
}

/** The files that a session edited, the commits that it made, the commands that it ran and their errors. */
export const Footprint = ({ footprint, marks, isWanted }: FootprintProps): VNode => {
  const { files, commits, commands, errors = [] } = footprint
  const section = (summary: string, entries: ReadonlyArray<string>): VNode | false =>
    entries.length > 0 && (
      <Folded
        key={marks?.source}
        summary={summary}
        isOpen={isWanted && entries.some((entry) => hasMarks(entry, marks))}
      >
        {() => (
          <ul class="entries">
            {entries.map((entry) => (
              <li>{marked(entry, marks)}</li>
            ))}
          </ul>
        )}
      </Folded>
    )
  return (
    <>
      {section(`${plural(files.length, "file")} edited`, files)}
      {section(`${plural(commits.length, "commit")} made`, commits)}
      {section(`${plural(commands.length, "command")} run`, commands)}
      {section(`${plural(errors.length, "error")} met`, errors)}
    </>
  )
}
