import * as Predicate from "effect/Predicate"
import { millisOf } from "../../8-dialog/time.ts"
import { type Fields, fieldsOf, listOf, parseJson, textOf } from "../../fields.ts"
import type { Place } from "../../Place.ts"

const dayMillis = 24 * 60 * 60 * 1000

/** When a version 7 UUID was made, which its first twelve digits say. */
export const birthOf = (id: unknown): number | undefined => {
  const [, high, low] = /^([\da-f]{8})-([\da-f]{4})-7/.exec(textOf(id) ?? "") ?? []
  return high === undefined ? undefined : Number.parseInt(`${high}${low}`, 16)
}

/** Rollouts are filed by local day, in a time zone that is not known. */
const daysAround = (millis: number | undefined): ReadonlyArray<string> =>
  [-dayMillis, 0, dayMillis].flatMap((offset) => {
    const day = new Date((millis ?? NaN) + offset).toJSON()?.slice(0, 10)
    return day === undefined ? [] : day.replaceAll("-", "/")
  })

/** What the rest of Codex's folder says about a rollout. For one that lies elsewhere, only its neighbours count. */
export class CodexHome {
  private readonly place: Place
  /** The way up from the rollout. */
  private readonly top: string | undefined

  constructor(place: Place) {
    const depth = place.folderNames.slice(0, 4).findIndex((name) => /^(?:archived_)?sessions$/.test(name))
    this.place = place
    this.top = depth < 0 || place.folder === undefined ? undefined : "../".repeat(depth + 1)
  }

  /** The latest name that a thread was given. */
  nameOf(threadId: string): string | undefined {
    const lines = this.text("session_index.jsonl").split("\n")
    const entries = lines.filter((line) => line.includes(threadId)).map((line) => fieldsOf(parseJson(line)))
    return textOf(entries.findLast(({ id }) => id === threadId)?.thread_name)
  }

  /** Whether a thread's rollout can be found from here. */
  has(threadId: string): boolean {
    return this.rolloutsAround(birthOf(threadId)).some((path) => path.includes(threadId))
  }

  /** The session that `/import` copied into a thread, and whether its file is still there. */
  sourceOf(threadId: string): { readonly parentSessionId: string; readonly isParentAtHand: boolean } | undefined {
    const imports = listOf(fieldsOf(parseJson(this.text("external_agent_session_imports.json"))).records).map(fieldsOf)
    const path = textOf(imports.find((each) => each.imported_thread_id === threadId)?.source_path) ?? ""
    // The second way to it still leads there when the whole home folder has moved.
    const [, fromHome, parentSessionId] = /(\.claude[/\\].*[/\\]|[/\\])([^/\\]+)\.jsonl$/.exec(path) ?? []
    if (parentSessionId === undefined) return undefined
    const isParentAtHand = this.place.has(path) || this.place.has(`${this.top}../${fromHome}${parentSessionId}.jsonl`)
    return { parentSessionId, isParentAtHand }
  }

  /**
   * The ordinal from which this rollout's records were rewound, if they were. A rewind leaves the file as it is, and
   * starts another, `<thread>_<part>`, whose header says which part it goes on from, and where.
   */
  rewoundFrom(threadId: string, lastTime: unknown): number | undefined {
    const ownPart = /_([\da-f-]{36})$/.exec(this.place.stem)?.[1] ?? threadId
    const laterParts = this.rolloutsAround(millisOf(lastTime)).filter((path) => path.includes(`${threadId}_`))
    const cuts = laterParts
      .map((path) => fieldsOf(this.headerOf(path).history_base))
      .filter((base) => base.thread_id === ownPart)
      .map((base) => base.end_ordinal_exclusive)
      .filter(Predicate.isNumber)
    return cuts.length === 0 ? undefined : Math.min(...cuts)
  }

  private headerOf(path: string): Fields {
    return fieldsOf(fieldsOf(parseJson(this.place.firstLine(path))).payload)
  }

  private rolloutsAround(millis: number | undefined): ReadonlyArray<string> {
    const { top, place } = this
    // A copy of the `sessions` folder may have any name.
    const isFiledByDay = /^\d\d,\d\d,\d{4},/.test(place.folderNames.join())
    const sessions = isFiledByDay ? "../../../" : top && `${top}sessions/`
    const days = sessions === undefined ? [] : daysAround(millis).map((day) => sessions + day)
    const others = top === undefined ? days : [`${top}archived_sessions`, ...days]
    return [".", ...others].flatMap((folder) => place.list(folder).map((name) => `${folder}/${name}`))
  }

  private text(name: string): string {
    return (this.top && this.place.text(this.top + name)) ?? ""
  }
}
