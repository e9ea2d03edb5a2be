import type { VNode } from "preact"
import { hrefTo, linkOf } from "../../api/links.ts"
import { moveBy } from "../lib/keys.ts"
import { go, setParams, textIn, type Visit } from "../lib/navigation.ts"
import { TypingBox } from "./TypingBox.tsx"

const SECTIONS = [
  { label: "Sessions", view: "", views: ["", "session"] },
  { label: "Search", view: "search", views: ["search"] },
  { label: "Tree", view: "tree", views: ["tree"] },
  { label: "Agents", view: "agents", views: ["agents", "agent"] },
]

/** A search that starts from another view keeps that view's project and app. */
const search = (q: string): void => {
  const link = linkOf(location.hash)
  if (link.view === "search") return setParams({ q, limit: undefined }, "replace")
  const filter = link.view === "" ? { project: textIn(link, "project"), source: textIn(link, "source") } : {}
  go(hrefTo("search", "", { q, ...filter }))
}

const leaveForResults = ({ key }: KeyboardEvent): boolean => {
  if (key !== "ArrowDown" && key !== "Enter") return false
  moveBy(1)
  return true
}

/** The way to each section, and the search box. */
export const TopBar = ({ visit }: { readonly visit: Visit }): VNode => (
  <header class="top">
    <button type="button" class="skip" onClick={() => document.querySelector("main")?.focus()}>
      Skip to the content
    </button>
    <a class="brand" href={hrefTo("")} aria-label="forkleaf">
      <img src="icon.svg" alt="" width={22} height={22} />
      <span>forkleaf</span>
    </a>
    <nav aria-label="Sections">
      {SECTIONS.map(({ label, view, views }) => (
        <a href={hrefTo(view)} aria-current={views.includes(visit.view) ? "page" : undefined}>
          {label}
        </a>
      ))}
    </nav>
    <div role="search" aria-label="All sessions">
      <TypingBox
        id="search"
        label="Search all sessions"
        value={visit.view === "search" ? (textIn(visit, "q") ?? "") : ""}
        onText={search}
        onKey={leaveForResults}
      />
    </div>
  </header>
)
