// Every view and filter is in the link. This moves between links, and tells the page which one it is at.
import * as Effect from "effect/Effect"
import { useLayoutEffect, useState } from "preact/hooks"
import { hashOf, type Link, linkOf, type Params, withParams } from "../../api/links.ts"
import { admit } from "./client.ts"
import { rememberPlace, rememberedPlace, restorePlace, watchScroll } from "./scroll.ts"

/** One arrival at a link. Following the same link again makes a new one. */
export interface Visit extends Link {
  /** True after Back or a reload. The page then scrolls to where it was, and a view must leave that alone. */
  readonly isReturn: boolean
}

const visitNow = (): Visit => ({ ...linkOf(location.hash), isReturn: rememberedPlace() !== undefined })

const MOVED = "forkleaf:moved"

/** The current visit. */
export const useVisit = (): Visit => {
  const [visit, setVisit] = useState(visitNow)
  useLayoutEffect(() => {
    const update = (): void => setVisit(visitNow())
    addEventListener(MOVED, update)
    return () => removeEventListener(MOVED, update)
  }, [])
  return visit
}

/** Goes to a `#…`. With `replace`, Back skips the link that is left, as it should each letter that is typed. */
export const go = (hash: string, how: "push" | "replace" = "push"): void => {
  const [from, to] = [linkOf(location.hash), linkOf(hash)]
  rememberPlace(hash)
  if (how === "replace" || hash === location.hash) history.replaceState(null, "", hash)
  else history.pushState(null, "", hash)
  if (from.view !== to.view || from.id !== to.id) scrollTo(0, 0)
  dispatchEvent(new Event(MOVED))
}

/** The `#…` of a link, with some filters changed. */
export const hrefWith = (link: Link, changes: Params): string => hashOf(withParams(link, changes))

/** Changes some filters of the current link. */
export const setParams = (changes: Params, how?: "push" | "replace"): void =>
  go(hrefWith(linkOf(location.hash), changes), how)

/** A filter's text. An empty one is not set. */
export const textIn = ({ params }: Link, name: string): string | undefined => params.get(name) || undefined

/** A filter that is a whole number above 0. */
export const countIn = (link: Link, name: string): number | undefined => {
  const count = Number(textIn(link, name))
  return Number.isSafeInteger(count) && count > 0 ? count : undefined
}

const followLink = (event: MouseEvent): void => {
  const href = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : undefined
  const wantsNewTab = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey
  if (!href?.startsWith("#/") || wantsNewTab) return
  event.preventDefault()
  go(href)
}

const arrive = (): void => {
  // A new run's link was pasted into this tab.
  if (linkOf(location.hash).params.has("token")) return void Effect.runPromise(admit).then(() => location.reload())
  dispatchEvent(new Event(MOVED))
  restorePlace()
}

/** Takes over the page's own links, Back and Forward. */
export const startNavigation = (): void => {
  addEventListener("click", followLink)
  addEventListener("popstate", arrive)
  watchScroll()
  restorePlace()
}
