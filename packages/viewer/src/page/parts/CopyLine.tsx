import type { VNode } from "preact"
import { useRef, useState } from "preact/hooks"
import { visible } from "../lib/visible.ts"

const SAYS_COPIED_MS = 1500

/** A command to paste into a terminal. The page never runs one. */
export const CopyLine = ({ label, command }: { readonly label: string; readonly command: string }): VNode => {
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

  return (
    <div class="copy-line" role="group" aria-label={label}>
      <span class="label">{label}</span>
      <code ref={code}>{visible(command)}</code>
      <button type="button" aria-live="polite" onClick={copy}>
        {isCopied ? "Copied" : "Copy"}
      </button>
    </div>
  )
}
