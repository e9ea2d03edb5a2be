import { useLayoutEffect, useRef } from "preact/hooks"
import { COVERED_PX } from "./keys.ts"

/** Notes what the reader is looking at, and gives what scrolls back to it. */
const noteTurnInSight = (): (() => void) | undefined => {
  const turns = [...document.querySelectorAll("[data-turn]")].map((turn) => ({
    turn,
    was: turn.getBoundingClientRect(),
  }))
  const startsInSight = turns.find(({ was }) => was.top >= COVERED_PX / 2 && was.top < innerHeight / 2)
  const found = startsInSight ?? turns.find(({ was }) => was.bottom > COVERED_PX)
  if (found === undefined) return undefined
  const { turn, was } = found
  // In the middle of a long turn, the same share of it stays above the screen.
  const shareAbove = startsInSight ? 0 : Math.max(0, COVERED_PX - was.top) / was.height
  return () => {
    const now = turn.getBoundingClientRect()
    scrollBy(0, now.top + shareAbove * now.height - (was.top + shareAbove * was.height))
  }
}

/** Keeps the reader's place when all turns change their height, as `form` does. Gives whether this render does that. */
export const useKeptPlace = (form: unknown): boolean => {
  const drawn = useRef(form)
  const isRedrawn = drawn.current !== form
  // The old turns are still in the document while the new ones are being worked out.
  const returnToPlace = isRedrawn ? noteTurnInSight() : undefined
  useLayoutEffect(() => {
    drawn.current = form
    returnToPlace?.()
  }, [form])
  return isRedrawn
}
