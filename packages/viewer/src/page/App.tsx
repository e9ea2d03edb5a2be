import type { VNode } from "preact"
import { useLayoutEffect, useRef } from "preact/hooks"
import { hrefTo } from "../api/links.ts"
import { useVisit, type Visit } from "./lib/navigation.ts"
import type { Topic } from "./lib/revision.ts"
import { Live } from "./parts/Live.tsx"
import { Notice } from "./parts/Notice.tsx"
import { TopBar } from "./parts/TopBar.tsx"
import { AgentView } from "./views/agents/AgentView.tsx"
import { LineageView } from "./views/agents/LineageView.tsx"
import { HomeView } from "./views/home/HomeView.tsx"
import { SearchView } from "./views/search/SearchView.tsx"
import { SessionView } from "./views/session/SessionView.tsx"
import { TreeView } from "./views/tree/TreeView.tsx"

interface Route {
  readonly View: (props: { readonly visit: Visit }) => VNode
  /** What the view follows as it changes. */
  readonly topic: Topic
}

const routes = new Map<string, Route>([
  ["", { View: HomeView, topic: "memory" }],
  ["search", { View: SearchView, topic: "memory" }],
  ["session", { View: SessionView, topic: "memory" }],
  ["tree", { View: TreeView, topic: "memory" }],
  ["agents", { View: LineageView, topic: "agents" }],
  ["agent", { View: AgentView, topic: "agents" }],
])

/** The whole page: the bar at the top, and the view that the link names. */
export const App = (): VNode => {
  const visit = useVisit()
  const route = routes.get(visit.view)
  const main = useRef<HTMLElement>(null)
  const place = `${visit.view}/${visit.id}`

  // The link that was followed is gone, so a keyboard or a screen reader goes on from the new view's start.
  const lastPlace = useRef(place)
  useLayoutEffect(() => {
    const isTyping = document.activeElement instanceof HTMLInputElement
    if (place !== lastPlace.current && !isTyping) main.current?.focus({ preventScroll: true })
    lastPlace.current = place
  }, [place])

  return (
    <>
      <TopBar visit={visit} />
      <main ref={main} tabIndex={-1}>
        {route === undefined ? (
          <Notice title="No such page">
            <p>
              The link may be mistyped. Go to <a href={hrefTo("")}>the sessions</a>.
            </p>
          </Notice>
        ) : (
          <Live key={route.topic} topic={route.topic}>
            <route.View key={place} visit={visit} />
          </Live>
        )}
      </main>
      <footer>
        <span class="keys">
          <kbd>/</kbd> search <kbd>j</kbd> next <kbd>k</kbd> previous
        </span>
        <a href="licences.txt">Licences</a>
      </footer>
    </>
  )
}
