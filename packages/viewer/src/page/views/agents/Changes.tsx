import type { VNode } from "preact"
import type { ChangedFile, Changes as Diff } from "../../../api/agents.ts"
import { api } from "../../lib/client.ts"
import { numberOf, plural } from "../../lib/format.ts"
import { textIn } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { CopyLine } from "../../parts/CopyLine.tsx"
import { TextField } from "../../parts/Field.tsx"
import { Folded } from "../../parts/Folded.tsx"
import { Answer } from "../../parts/Problem.tsx"
import { Name } from "../../text/Name.tsx"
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

const Paths = ({ paths }: { readonly paths: ReadonlyArray<string> }): VNode => (
  <ul class="entries">
    {paths.map((path) => (
      <li>
        <Name>{path}</Name>
      </li>
    ))}
  </ul>
)

const FileHeading = ({ file, hasConflict }: { readonly file: ChangedFile; readonly hasConflict: boolean }): VNode => (
  <>
    <span class="path">
      <Name>{file.path}</Name>
    </span>
    {hasConflict && <span class="state conflict">conflict</span>}
    {file.status !== "modified" && <span class="muted">{file.from ? `renamed from ${file.from}` : file.status}</span>}
    <span class="size">
      {file.added > 0 && <span class="added">+{numberOf(file.added)}</span>}{" "}
      {file.removed > 0 && <span class="removed">−{numberOf(file.removed)}</span>}
    </span>
  </>
)

const Review = ({ diff }: { readonly diff: Diff }): VNode => {
  const { into, files, conflicts, takenOut, leftOut, commands } = diff
  const target = into === undefined ? "its parent" : <Name>{into}</Name>
  const open = openAtFirst(files)
  const canLand = conflicts.length === 0 && files.length > 0
  return (
    <>
      <p class="verdict">
        A transfer would bring {files.length === 0 ? "nothing new" : plural(files.length, "file")} to {target}.
      </p>
      {conflicts.length > 0 && (
        <div class="problem">
          <strong>Conflicts would stop it.</strong> Update the agent, and have it resolve them:
          <Paths paths={conflicts} />
        </div>
      )}
      {conflicts.length > 0 && <CopyLine label="Update" command={commands.update} />}
      {takenOut.length > 0 && (
        <div class="problem">
          <strong>Someone took this work out.</strong> Bring it again, or only what is new:
          <Paths paths={takenOut} />
        </div>
      )}
      {canLand && takenOut.length === 0 && <CopyLine label="Transfer" command={commands.transfer} />}
      {canLand && takenOut.length > 0 && <CopyLine label="Again" command={`${commands.transfer} --again`} />}
      {takenOut.length > 0 && <CopyLine label="Only new" command={`${commands.transfer} --only-new`} />}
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

/** Exactly what a transfer would bring, to the parent or into another branch. */
export const Changes = ({ visit, agent }: TabProps): VNode => {
  const diff = useQuery(api.agents.diff, { id: agent.id, into: textIn(visit, "into") }, agent.uncommitted.length)
  return (
    <div class="changes">
      <TextField visit={visit} name="into" label="Into" hint={diff.value?.into ?? "its parent"} />
      <Answer to={diff}>{(found) => <Review diff={found} />}</Answer>
    </div>
  )
}
