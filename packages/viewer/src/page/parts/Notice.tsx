import type { ComponentChildren, VNode } from "preact"
import { useTitle } from "../lib/window.ts"

/** Stands in place of a whole view that has nothing to show, and says what to do. */
export const Notice = ({
  title,
  children,
}: {
  readonly title: string
  readonly children: ComponentChildren
}): VNode => {
  useTitle(title)
  return (
    <section class="notice">
      <h1>{title}</h1>
      {children}
    </section>
  )
}
