import type { VNode } from "preact"
import { useLayoutEffect } from "preact/hooks"
import type { Filter } from "../../../api/memory.ts"
import { api } from "../../lib/client.ts"
import { hrefWith, textIn, type Visit } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { isWide, useTitle } from "../../lib/window.ts"
import { EmptyMemory } from "../../parts/EmptyMemory.tsx"
import { ChoiceField, SwitchField, TextField } from "../../parts/Field.tsx"
import { Folded } from "../../parts/Folded.tsx"
import { SessionList } from "../../parts/SessionList.tsx"
import { Hits } from "./Hits.tsx"
import { mayBeCommit, Why } from "./Why.tsx"

const FILTERS = ["project", "source", "since", "until", "file", "commit"] as const

/** `#/search`: hits as one types. With no words, the sessions that pass the filters. */
export const SearchView = ({ visit }: { readonly visit: Visit }): VNode => {
  const q = textIn(visit, "q") ?? ""
  useTitle(q === "" ? "Search" : `Search: ${q}`)
  // Other hits are read from their start. More of the same are not.
  useLayoutEffect(() => {
    if (!visit.isReturn) scrollTo(0, 0)
  }, [hrefWith(visit, { limit: undefined })])
  const stats = useQuery(api.memory.stats, {}).value
  if (stats?.sessions === 0) return <EmptyMemory />

  const filter: Filter = Object.fromEntries(FILTERS.map((name) => [name, textIn(visit, name)]))
  const inUse = [...FILTERS, "exact", "words"].filter((name) => textIn(visit, name) !== undefined).length
  const projects = stats?.projects.flatMap(({ project }) => project ?? []) ?? []
  const apps = stats?.sources.flatMap(({ source }) => source ?? []) ?? []

  return (
    <>
      <header class="heading">
        <h1>Search</h1>
      </header>
      <div class="columns">
        <aside aria-label="Filters">
          <Folded summary={inUse === 0 ? "Filters" : `Filters (${inUse})`} isOpen={isWide()}>
            {() => (
              <div class="fields">
                <ChoiceField visit={visit} name="project" label="Project" among={projects} />
                <ChoiceField visit={visit} name="source" label="App" among={apps} />
                <TextField visit={visit} name="since" label="Since" hint="2 weeks ago" />
                <TextField visit={visit} name="until" label="Until" hint="2025-03-31" />
                <TextField visit={visit} name="file" label="Edited the file" hint="src/tax.ts" />
                <TextField visit={visit} name="commit" label="Made the commit" hint="4be1f09" />
                <SwitchField visit={visit} name="exact" label="Only this exact text" />
                <SwitchField visit={visit} name="words" label="By words, not meaning" />
              </div>
            )}
          </Folded>
        </aside>
        <div>
          {mayBeCommit(q.trim()) && <Why commit={q.trim()} />}
          {q.trim() === "" ? (
            <>
              <p class="verdict">Type words or a question in the box above. Until then, these are the newest.</p>
              <SessionList visit={visit} filter={filter} />
            </>
          ) : (
            <Hits visit={visit} q={q} filter={filter} />
          )}
        </div>
      </div>
    </>
  )
}
