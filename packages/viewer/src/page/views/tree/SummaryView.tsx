import type { VNode } from "preact"
import type { Visit } from "../../lib/navigation.ts"
import { useTitle } from "../../lib/window.ts"
import { Name } from "../../text/Name.tsx"
import { Inside, type Summary, SummaryFacts } from "./Branches.tsx"

/** One summary, as a view of its own. */
export const SummaryView = ({ visit, summary }: { readonly visit: Visit; readonly summary: Summary }): VNode => {
  useTitle(summary.title)
  return (
    <>
      <header class="heading">
        <h1>
          <Name>{summary.title || "Untitled"}</Name>
        </h1>
        <SummaryFacts summary={summary} />
      </header>
      <Inside visit={visit} id={summary.id} showsText />
    </>
  )
}
