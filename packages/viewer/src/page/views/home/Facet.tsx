import type { VNode } from "preact"
import { useState } from "preact/hooks"
import { numberOf } from "../../lib/format.ts"
import { hrefWith, textIn, type Visit } from "../../lib/navigation.ts"
import { visible } from "../../lib/visible.ts"
import { Project } from "../../parts/Project.tsx"
import { Name } from "../../text/Name.tsx"

const AT_FIRST = 8

/** A project or an app, and how many sessions it has. */
export interface Count {
  readonly value: string
  readonly sessions: number
}

interface FacetProps {
  readonly visit: Visit
  readonly title: string
  /** The filter in the link that it sets. */
  readonly name: string
  readonly counts: ReadonlyArray<Count>
}

/** The projects or the apps, each a link that picks it, or drops it again. */
export const Facet = ({ visit, title, name, counts }: FacetProps): VNode | null => {
  const [isWhole, setWhole] = useState(false)
  if (counts.length === 0) return null
  const chosen = textIn(visit, name)
  const shown = counts.filter(({ value }, index) => isWhole || index < AT_FIRST || value === chosen)
  return (
    <section class="facet">
      <h2>{title}</h2>
      <ul>
        {shown.map(({ value, sessions }) => (
          <li key={value}>
            <a
              href={hrefWith(visit, { [name]: value === chosen ? undefined : value, limit: undefined })}
              title={visible(value)}
              aria-current={value === chosen ? "true" : undefined}
            >
              {name === "project" ? <Project name={value} /> : <Name>{value}</Name>}{" "}
              <span class="count">{numberOf(sessions)}</span>
            </a>
          </li>
        ))}
      </ul>
      {shown.length < counts.length && (
        <button type="button" class="unfold" onClick={() => setWhole(true)}>
          Show all {numberOf(counts.length)}
        </button>
      )}
    </section>
  )
}
