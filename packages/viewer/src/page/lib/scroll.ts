// A view's content arrives after Back or a reload, too late for the browser to restore its place. So the page does.
import * as Schema from "effect/Schema"

/** Browsers limit how often the history may be written to. */
const REMEMBER_AFTER_MS = 150
const RESTORE_FOR_MS = 3000

let stopRestoring: (() => void) | undefined

/** How far an entry of the history was scrolled, and the link by which it was left. */
const Place = Schema.Struct({ top: Schema.Number, leftBy: Schema.optional(Schema.String) })

/** The place in this entry of the history, if it was visited before. */
export const rememberedPlace = (): typeof Place.Type | undefined => {
  const state: unknown = history.state
  return Schema.is(Place)(state) ? state : undefined
}

/** Notes the place in this entry of the history, before it is left. */
export const rememberPlace = (leftBy = rememberedPlace()?.leftBy): void => {
  const top = stopRestoring === undefined ? scrollY : (rememberedPlace()?.top ?? scrollY)
  history.replaceState({ top, leftBy }, "")
  stopRestoring?.()
}

const focusOn = (href: string | undefined): void => {
  const links = [...document.querySelectorAll<HTMLElement>("main a[data-item]")]
  links.find((link) => link.getAttribute("href") === href)?.focus({ preventScroll: true })
}

/** Returns to the remembered place and link, and again as the view fills, until the reader takes over. */
export const restorePlace = (): void => {
  stopRestoring?.()
  const place = rememberedPlace()
  scrollTo(0, place?.top ?? 0)
  if (place === undefined) return
  const growth = new ResizeObserver(() => scrollTo(0, place.top))
  growth.observe(document.body)
  const content = new MutationObserver(() => focusOn(place.leftBy))
  content.observe(document.body, { childList: true, subtree: true })
  const timer = setTimeout(() => stopRestoring?.(), RESTORE_FOR_MS)
  stopRestoring = () => {
    growth.disconnect()
    content.disconnect()
    clearTimeout(timer)
    stopRestoring = undefined
  }
}

/** Keeps the history's entry up to date as the page is scrolled. */
export const watchScroll = (): void => {
  history.scrollRestoration = "manual"
  for (const event of ["wheel", "pointerdown", "keydown"]) addEventListener(event, () => stopRestoring?.())
  let timer: ReturnType<typeof setTimeout> | undefined
  addEventListener("scroll", () => {
    clearTimeout(timer)
    if (stopRestoring === undefined) timer = setTimeout(() => rememberPlace(), REMEMBER_AFTER_MS)
  })
  addEventListener("popstate", () => clearTimeout(timer))
}
