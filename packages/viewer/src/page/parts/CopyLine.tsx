import { type Context, createContext, type VNode } from "preact"
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks"
import { visible } from "../lib/visible.ts"

const SAYS_COPIED_MS = 1500

/** True while the commands within it answer an earlier question, such as another target. */
export const AreCommandsStale: Context<boolean> = createContext(false)

/** A command to paste into a terminal. The page never runs one. */
export const CopyLine = ({ label, command }: { readonly label: string; readonly command: string }): VNode => {
  const isStale = useContext(AreCommandsStale)
  const [isAsked, setAsked] = useState(false)
  const code = useRef<HTMLElement>(null)
  const [isCopied, setCopied] = useState(false)

  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(command)
      setCopied(true)
      setTimeout(() => setCopied(false), SAYS_COPIED_MS)
    } catch {
      // The browser has refused, so it is selected, to be copied by hand.
      if (code.current !== null) getSelection()?.selectAllChildren(code.current)
    }
  }

  // The click on Copy may be what left a field, and so changed the command. Then the new one is copied when it comes.
  useLayoutEffect(() => {
    if (!isAsked || isStale) return
    setAsked(false)
    void copy()
  }, [isAsked, isStale])

  return (
    <div class="copy-line" role="group" aria-label={label}>
      <span class="label">{label}</span>
      <code ref={code}>{visible(command)}</code>
      <button type="button" aria-live="polite" onClick={() => setAsked(true)}>
        {isCopied ? "Copied" : "Copy"}
      </button>
    </div>
  )
}
