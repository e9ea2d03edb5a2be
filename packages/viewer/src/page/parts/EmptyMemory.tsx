import type { VNode } from "preact"
import { Notice } from "./Notice.tsx"

/** What every view of the memory shows until it has a session. */
export const EmptyMemory = (): VNode => (
  <Notice title="The memory is empty">
    <p>
      Run <code>forkleaf sync</code> to archive the sessions of your coding agents, or{" "}
      <code>forkleaf archive FILE</code> for a transcript or an export. They will appear here.
    </p>
  </Notice>
)
