import type { ComponentChildren, VNode } from "preact"
import { Revision, type Topic, useWatched } from "../lib/revision.ts"
import { FailedView, Problem } from "./Problem.tsx"
import { WithProjects } from "./Project.tsx"

/** Keeps the view inside it current. If the server goes away, the view stays to be read, under a warning. */
export const Live = ({ topic, children }: { readonly topic: Topic; readonly children: ComponentChildren }): VNode => {
  const { revision, failure } = useWatched(topic)
  if (revision === undefined)
    return failure === undefined ? <p class="loading">Loading…</p> : <FailedView failure={failure} />
  return (
    <Revision.Provider value={revision}>
      {failure !== undefined && (
        <div class="banner">
          <Problem failure={failure} />
        </div>
      )}
      {topic === "memory" ? <WithProjects>{children}</WithProjects> : children}
    </Revision.Provider>
  )
}
