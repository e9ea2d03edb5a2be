import type { VNode } from "preact"
import { useEffect, useState } from "preact/hooks"
import type { Visit } from "../../lib/navigation.ts"
import { SwitchField } from "../../parts/Field.tsx"
import { Name } from "../../text/Name.tsx"
import type { Session } from "./Dialog.tsx"
import { Find } from "./Find.tsx"

const useIsHeadingInSight = (): boolean => {
  const [isInSight, setInSight] = useState(true)
  useEffect(() => {
    const observer = new IntersectionObserver((changes) => setInSight(changes.at(-1)?.isIntersecting ?? true))
    for (const heading of document.querySelectorAll("h1")) observer.observe(heading)
    return () => observer.disconnect()
  }, [])
  return isInSight
}

/** Stays above the dialog as that scrolls. Once the heading has gone, it says which session this is. */
export const Toolbar = ({ visit, session }: { readonly visit: Visit; readonly session: Session }): VNode => {
  const isAtTop = useIsHeadingInSight()
  return (
    <div class={isAtTop ? "toolbar" : "toolbar stuck"}>
      <Find visit={visit} session={session} />
      {!isAtTop && (
        <button type="button" class="to-top" title="Go to the top" onClick={() => scrollTo(0, 0)}>
          <Name>{session.title || "Untitled"}</Name>
        </button>
      )}
      <SwitchField visit={visit} name="source" label="Source" />
    </div>
  )
}
