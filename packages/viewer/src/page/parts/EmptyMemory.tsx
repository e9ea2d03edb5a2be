import type { VNode } from "preact"
import { api } from "../lib/client.ts"
import { useQuery } from "../lib/useQuery.ts"
import { CopyLine } from "./CopyLine.tsx"
import { Notice } from "./Notice.tsx"
import { Answer } from "./Problem.tsx"

/** What every view of the memory shows until it has a session. */
export const EmptyMemory = (): VNode => (
  <Notice title="The memory is empty">
    <p>Archive the sessions of your coding agents, or a transcript or an export. They will appear here.</p>
    <Answer to={useQuery(() => api.memory.howToFill(), {})}>
      {({ sync, archive }) => (
        <div>
          <CopyLine label="Agents" command={sync} />
          <CopyLine label="A file" command={archive} />
        </div>
      )}
    </Answer>
  </Notice>
)
