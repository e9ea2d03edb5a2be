import { useLayoutEffect } from "preact/hooks"
import { visible } from "./visible.ts"

/** Names the tab, and its entry in the history. */
export const useTitle = (title: string): void =>
  useLayoutEffect(() => {
    document.title = `${visible(title)} · forkleaf`
  }, [title])
