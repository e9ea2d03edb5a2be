import type { VNode } from "preact"
import { useLayoutEffect, useRef } from "preact/hooks"

const PAUSE_MS = 120

interface TypingBoxProps {
  readonly id: string
  readonly label: string
  /** What the link has. */
  readonly value: string
  /** Called when typing pauses, and never while an input method is composing. */
  readonly onText: (text: string) => void
  /** Called for a key that is no part of composing. True if it was used. */
  readonly onKey: (event: KeyboardEvent) => boolean
}

/** A box that acts as one types. Its text is its own, so that a late answer cannot undo a letter or break a composition. */
export const TypingBox = ({ id, label, value, onText, onKey }: TypingBoxProps): VNode => {
  const box = useRef<HTMLInputElement>(null)
  const reported = useRef("")
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined)

  // Back, or a link, has brought another text.
  useLayoutEffect(() => {
    if (box.current === null || value === reported.current) return
    clearTimeout(timer.current)
    box.current.value = reported.current = value
  }, [value])
  useLayoutEffect(() => () => clearTimeout(timer.current), [])

  const report = (): void => {
    clearTimeout(timer.current)
    const text = box.current?.value ?? ""
    if (text === reported.current) return
    reported.current = text
    onText(text)
  }

  const reportSoon = (isComposing: boolean): void => {
    clearTimeout(timer.current)
    if (!isComposing) timer.current = setTimeout(report, PAUSE_MS)
  }

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing) return
    // Enter does not wait for the pause, and then has done its job.
    if (event.key === "Enter" && box.current?.value !== reported.current) report()
    else if (onKey(event)) event.preventDefault()
  }

  return (
    <input
      ref={box}
      id={id}
      type="search"
      aria-label={label}
      placeholder={label}
      autocomplete="off"
      spellcheck={false}
      dir="auto"
      onInput={(event) => reportSoon(event.isComposing)}
      onCompositionEnd={() => reportSoon(false)}
      onKeyDown={onKeyDown}
    />
  )
}
