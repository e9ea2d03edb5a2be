// `/` goes to the search box. `j` and `k` move through whatever a view marks with `data-item`.

/** About the height of the bars that stay at the top. */
export const COVERED_PX = 110

const isOnScreen = (item: Element): boolean => {
  const { top, bottom } = item.getBoundingClientRect()
  return bottom > COVERED_PX && top < innerHeight
}

/** Moves to the next or the previous item. If the focus is on none that can be seen, to the first that can. */
export const moveBy = (step: 1 | -1): void => {
  const items = [...document.querySelectorAll<HTMLElement>("[data-item]")].filter((item) => item.offsetParent !== null)
  const current = items.findLastIndex((item) => item.contains(document.activeElement) && isOnScreen(item))
  const next = current < 0 ? (items.find(isOnScreen) ?? items[0]) : items[current + step]
  next?.focus({ preventScroll: true })
  next?.scrollIntoView({ block: next.dataset["item"] === "turn" ? "start" : "nearest" })
}

const actions = new Map<string, () => void>([
  ["/", () => document.querySelector<HTMLInputElement>("#search")?.focus()],
  ["j", () => moveBy(1)],
  ["k", () => moveBy(-1)],
])

/** Starts to heed those keys, except where they would be typed. */
export const listenForKeys = (): void =>
  addEventListener("keydown", (event) => {
    const isInField = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select")
    const action = actions.get(event.key)
    if (action === undefined || isInField || event.ctrlKey || event.metaKey || event.altKey) return
    event.preventDefault()
    action()
  })
