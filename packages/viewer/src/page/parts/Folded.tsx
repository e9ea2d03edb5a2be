import type { ComponentChildren, VNode } from "preact"
import { useState } from "preact/hooks"

interface FoldedProps {
  readonly summary: ComponentChildren
  /** It is called only while open, so what is folded costs nothing. */
  readonly children: () => ComponentChildren
  /** Whether it is open until the reader says otherwise. With `onToggle`, whether it is open. */
  readonly isOpen?: boolean
  readonly onToggle?: (isOpen: boolean) => void
  readonly class?: string
  /** Makes it a stop for `j` and `k`. */
  readonly isItem?: boolean
}

/** A line that unfolds. */
export const Folded = ({ summary, children, isOpen = false, onToggle, isItem, ...rest }: FoldedProps): VNode => {
  const [choice, setChoice] = useState<boolean>()
  const open = choice ?? isOpen
  const toggle = (event: Event): void => {
    event.preventDefault()
    if (onToggle === undefined) setChoice(!open)
    else onToggle(!open)
  }
  return (
    <details open={open} {...rest}>
      <summary onClick={toggle} data-item={isItem ? "" : undefined}>
        {summary}
      </summary>
      {open && children()}
    </details>
  )
}
