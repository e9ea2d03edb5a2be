import type { ComponentChildren, VNode } from "preact"
import type { Failure } from "../lib/client.ts"
import type { Query } from "../lib/useQuery.ts"
import { visible } from "../lib/visible.ts"
import { Notice } from "./Notice.tsx"

const UNEXPECTED = 'Reload the page. If that does not help, start "forkleaf view" again, and please report it.'

/** A failure as a heading, and a sentence or two that say what to do. */
const explain = (failure: Failure): readonly [title: string, advice: string] => {
  switch (failure._tag) {
    case "Unauthorized":
      return ["This page needs its token", failure.message]
    case "NotFound":
      return ["Not found", failure.message]
    case "BadInput":
      return ["That cannot be used", failure.message]
    case "NoRepository":
      return ["No repository", `Run "forkleaf view" in a git repository, or name one with --repo. ${failure.message}`]
    case "Unreadable":
      return ["That cannot be read", failure.message]
    case "HttpClientError":
      if (failure.reason._tag !== "TransportError") return ["Something went wrong", `${UNEXPECTED} ${failure.message}`]
      return ["The server has stopped", 'Run "forkleaf view" again, and open the link that it prints.']
    case "TimeoutError":
      return ["The server is not answering", 'It may be busy or suspended. If this stays, start "forkleaf view" again.']
    case "SchemaError":
      return ["Something went wrong", `${UNEXPECTED} ${failure.message}`]
  }
}

/** A failure, in a line among other things. */
export const Problem = ({ failure }: { readonly failure: Failure }): VNode => {
  const [title, advice] = explain(failure)
  return (
    <p class="problem" role="alert">
      <strong>{title}.</strong> {visible(advice)}
    </p>
  )
}

/** A failure, in place of a whole view. */
export const FailedView = ({ failure }: { readonly failure: Failure }): VNode => {
  const [title, advice] = explain(failure)
  return (
    <Notice title={title}>
      <p role="alert">{visible(advice)}</p>
    </Notice>
  )
}

interface AnswerProps<A> {
  readonly to: Query<A>
  readonly children: (value: A) => ComponentChildren
  /** It is the whole view, and not a part of one. */
  readonly isView?: boolean
}

/** A query's value once it has come, or else its failure. */
export const Answer = <A,>({ to: { value, failure }, children, isView = false }: AnswerProps<A>): VNode => {
  if (value !== undefined) return <>{children(value)}</>
  if (failure === undefined) return <p class="loading">Loading…</p>
  return isView ? <FailedView failure={failure} /> : <Problem failure={failure} />
}
