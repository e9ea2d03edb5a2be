// A leaf's gist is kept in its node's row, a line for each part. So a summary or a brief is written without reading any turns.
import * as Effect from "effect/Effect"
import { type Gist, gistOf } from "../../text/gist.ts"
import type { Node } from "../tree/Node.ts"
import { textOf } from "./leafRows.ts"
import type { Namespace, Query } from "./Namespace.ts"
import { summaryTexts } from "./nodeRows.ts"

/** A gist as it is stored. */
export const gistText = ({ asked, ended, topics }: Gist): string => [asked, ended, ...topics].join("\n")

const gistFromTurns = (db: Namespace, leaf: number): Query<Gist> =>
  Effect.map(textOf(db, leaf), ({ turns, title }) => gistOf(turns, title))

/** The gists of these leaves, by key. One that format 1 stored has none, and is read in full. */
export const gistsOf = Effect.fnUntraced(function* (db: Namespace, leaves: ReadonlyArray<Node>) {
  const gists = new Map<number, Gist>()
  for (const [key, text] of yield* summaryTexts(db, leaves)) {
    const [asked = "", ended, ...topics] = text.split("\n")
    gists.set(key, ended === undefined ? yield* gistFromTurns(db, key) : { asked, ended, topics })
  }
  return gists
})
