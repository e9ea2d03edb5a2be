// A view's content arrives after Back or a reload, too late for the browser to restore its place. So the page does.
import * as Predicate from "effect/Predicate"

/** Browsers limit how often the history may be written to. */
const REMEMBER_AFTER_MS = 150
const RESTORE_FOR_MS = 3000

let stopRestoring: (() => void) | undefined

/** Where this entry of the history was scrolled to, if it was visited before. */
export const rememberedScroll = (): number | undefined => {
  const state: unknown = history.state
  return Predicate.isNumber(state) ? state : undefined
}

/** Notes the place in this entry of the history, before it is left. */
export const rememberScroll = (): void => {
  if (stopRestoring === undefined) history.replaceState(scrollY, "")
  stopRestoring?.()
}

/** Scrolls to the remembered place, and again as the view fills, until the reader takes over. */
export const restoreScroll = (): void => {
  stopRestoring?.()
  const place = rememberedScroll()
  scrollTo(0, place ?? 0)
  if (place === undefined) return
  const growth = new ResizeObserver(() => scrollTo(0, place))
  growth.observe(document.body)
  const timer = setTimeout(() => stopRestoring?.(), RESTORE_FOR_MS)
  stopRestoring = () => {
    growth.disconnect()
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
    if (stopRestoring === undefined) timer = setTimeout(rememberScroll, REMEMBER_AFTER_MS)
  })
  addEventListener("popstate", () => clearTimeout(timer))
}
