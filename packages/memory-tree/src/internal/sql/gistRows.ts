// A leaf's gist is kept in its node's row, as two lines. So a summary or a brief is written without reading any turns.
import * as Effect from "effect/Effect"
import { type Gist, gistOf } from "../../text/gist.ts"
import type { Node } from "../tree/Node.ts"
import { textOf } from "./leafRows.ts"
import type { Namespace } from "./Namespace.ts"
import { summaryTexts } from "./nodeRows.ts"

/** A gist as it is stored. */
export const gistText = ({ asked, ended }: Gist): string => `${asked}\n${ended}`

/** The gists of these leaves, by key. One that format 1 stored has none, and is read in full. */
export const gistsOf = Effect.fnUntraced(function* (db: Namespace, leaves: ReadonlyArray<Node>) {
  const gists = new Map<number, Gist>()
  for (const [key, text] of yield* summaryTexts(db, leaves)) {
    const [asked = "", ended] = text.split("\n")
    gists.set(key, ended === undefined ? gistOf((yield* textOf(db, key)).turns) : { asked, ended })
  }
  return gists
})
