import type { VNode } from "preact"
import type { Agent } from "../../../api/agents.ts"
import { api } from "../../lib/client.ts"
import { momentOf } from "../../lib/format.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { visible } from "../../lib/visible.ts"
import { CopyLine } from "../../parts/CopyLine.tsx"
import { Folded } from "../../parts/Folded.tsx"
import { Answer } from "../../parts/Problem.tsx"
import { Name } from "../../text/Name.tsx"
import { useTicks } from "./status.tsx"

const FOLLOW_EVERY_MS = 1000

const Log = ({ id, isGrowing }: { readonly id: string; readonly isGrowing: boolean }): VNode => (
  <Answer to={useQuery(api.agents.log, { id }, useTicks(isGrowing ? FOLLOW_EVERY_MS : undefined))}>
    {({ text, isCut, command }) => (
      <>
        <div class="log" role="group" aria-label="Output" tabIndex={0}>
          <div class="source">{visible(text) || "It has printed nothing."}</div>
        </div>
        {isCut && <CopyLine label="All of it" command={command} />}
      </>
    )}
  </Answer>
)

/** The agent's last program. Its output is unfolded while it runs, and after it has failed. */
export const Run = ({ agent: { id, state, run, retired } }: { readonly agent: Agent }): VNode | null => {
  if (run === null || retired) return null
  const isRunning = state === "running" && run.exitCode === null
  const summary = `Output of ${isRunning ? "the run that began" : "its last run, from"} ${momentOf(run.startedAt)}`
  return (
    <section class="run">
      {state === "failed" && (
        <p class="problem failure">
          <Name>{run.failure ?? ""}</Name>
        </p>
      )}
      <Folded summary={summary} isOpen={isRunning || state === "failed"}>
        {() => <Log id={id} isGrowing={isRunning} />}
      </Folded>
    </section>
  )
}
