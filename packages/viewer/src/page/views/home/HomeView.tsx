import * as Effect from "effect/Effect"
import type { VNode } from "preact"
import type { Counts, Stats } from "../../../api/memory.ts"
import { api } from "../../lib/client.ts"
import { mondayOf, numberOf, plural, timeZone } from "../../lib/format.ts"
import { hrefWith, textIn, type Visit } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { isWide, useTitle } from "../../lib/window.ts"
import { EmptyMemory } from "../../parts/EmptyMemory.tsx"
import type { FieldProps } from "../../parts/Field.tsx"
import { Folded } from "../../parts/Folded.tsx"
import { Answer } from "../../parts/Problem.tsx"
import { SessionList } from "../../parts/SessionList.tsx"
import { Name } from "../../text/Name.tsx"
import { type Count, Facet } from "./Facet.tsx"
import { Plot } from "./Plot.tsx"
import { filterOfWeek, isWeek, mondaysOf } from "./weeks.ts"

const projectsOf = ({ projects }: Counts): ReadonlyArray<Count> =>
  projects.flatMap(({ project, sessions }) => (project === undefined ? [] : { value: project, sessions }))

const appsOf = ({ sources }: Counts): ReadonlyArray<Count> =>
  sources.flatMap(({ source, sessions }) => (source === undefined ? [] : { value: source, sessions }))

/** Every entry keeps its place, so that a list does not shift under the pointer. */
const recounted = (all: ReadonlyArray<Count>, passing: ReadonlyArray<Count>): ReadonlyArray<Count> => {
  const counts = new Map(passing.map(({ value, sessions }) => [value, sessions]))
  return all.map(({ value }) => ({ value, sessions: counts.get(value) ?? 0 }))
}

const Chip = ({ visit, name, label }: FieldProps): VNode => (
  <a class="chip" href={hrefWith(visit, { [name]: undefined })}>
    <span class="unseen">Drop the filter </span>
    <Name>{label}</Name> <span aria-hidden="true">×</span>
  </a>
)

const Overview = ({ visit, stats }: { readonly visit: Visit; readonly stats: Stats }): VNode => {
  useTitle("Sessions")
  const [project, source, week] = ["project", "source", "week"].map((name) => textIn(visit, name))
  const filter = { project, source, ...(isWeek(week) && filterOfWeek(week)) }
  const isNarrowed = Object.values(filter).some(Boolean)
  const counts =
    useQuery(isNarrowed ? api.memory.counts : () => Effect.undefined, { ...filter, timeZone }).value ?? stats
  const mondays = mondaysOf(stats.weeks)

  return (
    <>
      <header class="heading">
        <h1>Sessions</h1>
        <p class="facts">
          <span>
            {counts !== stats && `${numberOf(counts.sessions)} of `}
            {plural(stats.sessions, "session")}
          </span>
          <span>{plural(counts.turns, "turn")}</span>
          <Name>{stats.store}</Name>
        </p>
      </header>
      {mondays.length > 0 && <Plot visit={visit} mondays={mondays} weeks={counts.weeks} />}
      <div class="columns">
        <aside aria-label="Filters">
          <Folded summary="Projects and apps" class="open-if-wide" isOpen={isWide()}>
            {() => (
              <div class="facets">
                <Facet
                  visit={visit}
                  title="Projects"
                  name="project"
                  counts={recounted(projectsOf(stats), projectsOf(counts))}
                />
                <Facet visit={visit} title="Apps" name="source" counts={recounted(appsOf(stats), appsOf(counts))} />
              </div>
            )}
          </Folded>
        </aside>
        <div>
          <p class="chips">
            {isWeek(week) && <Chip visit={visit} name="week" label={`Week of ${mondayOf(week)}`} />}
            {project !== undefined && <Chip visit={visit} name="project" label={project} />}
            {source !== undefined && <Chip visit={visit} name="source" label={source} />}
          </p>
          <SessionList visit={visit} filter={filter} />
        </div>
      </div>
    </>
  )
}

/** `#/`: activity by week, the projects and apps, and the recent sessions. */
export const HomeView = ({ visit }: { readonly visit: Visit }): VNode => (
  <Answer to={useQuery(api.memory.stats, { timeZone })} isView>
    {(stats) => (stats.sessions === 0 ? <EmptyMemory /> : <Overview visit={visit} stats={stats} />)}
  </Answer>
)
