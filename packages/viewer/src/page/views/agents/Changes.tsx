import type { VNode } from "preact"
import { useRef, useState } from "preact/hooks"
import type { ChangedFile, Changes as Diff } from "../../../api/agents.ts"
import { api } from "../../lib/client.ts"
import { numberOf, plural } from "../../lib/format.ts"
import { textIn } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { AreCommandsStale } from "../../parts/CopyLine.tsx"
import { TextField } from "../../parts/Field.tsx"
import { Folded } from "../../parts/Folded.tsx"
import { Answer } from "../../parts/Problem.tsx"
import { Name } from "../../text/Name.tsx"
import { Advice, Paths } from "./Advice.tsx"
import type { TabProps } from "./dialogs.tsx"
import { Patch } from "./Patch.tsx"

// A lockfile is folded, and so is all that follows the first few thousand lines of a large diff.
const LONGEST_OPEN_FILE = 20_000
const LONGEST_OPEN_DIFF = 100_000

const openAtFirst = (files: ReadonlyArray<ChangedFile>): ReadonlySet<ChangedFile> => {
  const open = new Set<ChangedFile>()
  let room = LONGEST_OPEN_DIFF
  for (const file of files.filter(({ patch, status }) => patch.length <= LONGEST_OPEN_FILE && status !== "deleted")) {
    room -= file.patch.length
    if (room >= 0) open.add(file)
  }
  return open
}

const FileHeading = ({ file, hasConflict }: { readonly file: ChangedFile; readonly hasConflict: boolean }): VNode => (
  <>
    <span class="path">
      <Name>{file.path}</Name>
    </span>
    {hasConflict && <span class="state conflict">conflict</span>}
    {file.status !== "modified" && (
      <span class="muted">
        {file.status}
        {file.from !== undefined && (
          <>
            {" "}
            from <Name>{file.from}</Name>
          </>
        )}
      </span>
    )}
    <span class="size">
      {file.added > 0 && <span class="added">+{numberOf(file.added)}</span>}{" "}
      {file.removed > 0 && <span class="removed">−{numberOf(file.removed)}</span>}
    </span>
  </>
)

const Review = ({ diff }: { readonly diff: Diff }): VNode => {
  const { commit, into, files, conflicts, leftOut } = diff
  const target = into === undefined ? "its parent" : <Name>{into}</Name>
  const open = openAtFirst(files)
  return (
    <>
      <p class="verdict">
        At <code>{commit.slice(0, 10)}</code>. A transfer would bring{" "}
        {files.length === 0 ? "nothing new" : plural(files.length, "file")} to {target}.
      </p>
      <Advice diff={diff} />
      {leftOut.length > 0 && (
        <Folded summary={`${plural(leftOut.length, "file")} would stay behind`}>
          {() => <Paths paths={leftOut} />}
        </Folded>
      )}
      {files.map((file) => (
        <Folded
          key={file.path}
          class="file"
          summary={<FileHeading file={file} hasConflict={conflicts.includes(file.path)} />}
          isOpen={open.has(file)}
          isItem
        >
          {() => <Patch file={file} />}
        </Folded>
      ))}
    </>
  )
}

const hasWork = ({ files, conflicts, takenOut }: Diff): boolean => files.length + conflicts.length + takenOut.length > 0

/** Stays on the first commit that has something to review, whatever the agent does next. */
const OneCommit = ({ visit, agent, onNewer }: TabProps & { readonly onNewer: () => void }): VNode => {
  const reviewed = useRef<string | undefined>(undefined)
  const diff = useQuery(
    ({ query }) => api.agents.diff({ query: { ...query, at: reviewed.current } }),
    { id: agent.id, into: textIn(visit, "into") },
    agent.uncommitted.length,
  )
  const { value, failure, isStale } = diff
  if (value !== undefined && hasWork(value)) reviewed.current ??= value.commit
  // A commit that the worker has rewritten can no longer be shown, or transferred.
  const mayBeGone = failure?._tag === "BadInput" && reviewed.current !== undefined
  return (
    <div class="changes" aria-busy={isStale}>
      <TextField visit={visit} name="into" label="Into" hint={value?.into ?? "its parent"} />
      {reviewed.current !== undefined && (value?.hasNewer || mayBeGone) && (
        <p class="problem newer" role="status">
          {value !== undefined &&
            "The agent has committed since. This still shows, and would bring, what you were reading. "}
          <button type="button" onClick={onNewer}>
            Review the newest commit
          </button>
        </p>
      )}
      <AreCommandsStale.Provider value={isStale}>
        <Answer to={diff}>{(found) => <Review diff={found} />}</Answer>
      </AreCommandsStale.Provider>
    </div>
  )
}

/** Exactly what a transfer would bring, to the parent or into another branch. */
export const Changes = (props: TabProps): VNode => {
  const [review, setReview] = useState(0)
  return <OneCommit key={review} {...props} onNewer={() => setReview(review + 1)} />
}
