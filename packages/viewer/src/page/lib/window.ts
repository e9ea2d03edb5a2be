import { useLayoutEffect } from "preact/hooks"
import { visible } from "./visible.ts"

/** Names the tab, and its entry in the history. */
export const useTitle = (title: string): void =>
  useLayoutEffect(() => {
    document.title = `${visible(title)} · forkleaf`
  }, [title])

/** Whether the side column stands beside the main one, as in layout.css. Above it, it starts out folded. */
export const isWide = (): boolean => matchMedia("(min-width: 56rem)").matches
