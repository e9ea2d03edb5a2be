// What would stop a transfer, and the commands that end with the work landed.
import type { VNode } from "preact"
import type { Changes } from "../../../api/agents.ts"
import { CopyLine } from "../../parts/CopyLine.tsx"
import { Name } from "../../text/Name.tsx"

export const Paths = ({ paths }: { readonly paths: ReadonlyArray<string> }): VNode => (
  <ul class="entries">
    {paths.map((path) => (
      <li>
        <Name>{path}</Name>
      </li>
    ))}
  </ul>
)

const Conflicts = ({ diff: { conflicts, needsCommits, worktree, commands } }: { readonly diff: Changes }): VNode => (
  <>
    <div class="problem">
      <strong>Conflicts would stop it.</strong>
      <Paths paths={conflicts} />
    </div>
    <ol class="steps">
      {needsCommits.length > 0 && (
        <li>
          In these files it builds on commits that the target lacks. Merge those there first, or undo its changes:
          <Paths paths={needsCommits} />
        </li>
      )}
      {commands.update !== undefined && (
        <li>
          Bring the target's work to the agent, with the conflicts marked.
          <CopyLine label="Update" command={commands.update} />
        </li>
      )}
      <li>
        Have its worker settle those files. Or edit them in{" "}
        {worktree === null ? (
          "its worktree"
        ) : (
          <code>
            <Name>{worktree}</Name>
          </code>
        )}
        , and commit them.
        <CopyLine label="Commit" command={commands.commit} />
      </li>
      <li>
        Review the new commit here, or bring whatever the agent has by then.
        <CopyLine label="Land" command={commands.transferLatest} />
      </li>
    </ol>
    {commands.asSettled !== undefined && (
      <>
        <p class="verdict">No markers show these conflicts. If the agent's files are right as they are:</p>
        <CopyLine label="As settled" command={commands.asSettled} />
      </>
    )}
  </>
)

export const Advice = ({ diff }: { readonly diff: Changes }): VNode => {
  const { files, conflicts, takenOut, commands } = diff
  const canLand = conflicts.length === 0 && files.length > 0
  return (
    <>
      {conflicts.length > 0 && <Conflicts diff={diff} />}
      {takenOut.length > 0 && (
        <div class="problem">
          <strong>Someone took this work out.</strong> Bring it again, or only what is new:
          <Paths paths={takenOut} />
        </div>
      )}
      {canLand && takenOut.length === 0 && <CopyLine label="Transfer" command={commands.transfer} />}
      {canLand && takenOut.length > 0 && <CopyLine label="Again" command={`${commands.transfer} --again`} />}
      {takenOut.length > 0 && <CopyLine label="Only new" command={`${commands.transfer} --only-new`} />}
    </>
  )
}
