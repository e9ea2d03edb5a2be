// What was sent, as it is written down: the ref `refs/forkleaf/sent/<sequence>-<landing>` for each transfer and update.
// Its commit has the base of the merge as its tree, and the source and the landing as its parents. This is a stored format.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { printTrailers, trailerOf } from "../repo/commitMessages.ts"
import type { Repository } from "../repo/repository.ts"
import { recordsOf } from "../runner/command.ts"
import type { RefMove } from "../writing/journal.ts"
import { writeCommit } from "../writing/writeCommits.ts"

export const SENT = "refs/forkleaf/sent/"

export interface Sending {
  readonly id: string
  /** Later ones have a higher number. */
  readonly order: number
  readonly kind: "transfer" | "update"
  /** Each is an agent's id or a branch's name. */
  readonly from: string
  readonly to: string | undefined
  /** The commit whose work was sent. */
  readonly source: string
  /** The receiver's tip before and after. They are the same if it had all of the work already. */
  readonly onto: string
  readonly landing: string
  /** The tree that the merge stood on. A commit that has only a trailer does not say. */
  readonly base: string | undefined
  /** The sendings whose work was taken out, and which this one was told to leave out. */
  readonly declined: ReadonlyArray<string>
  /** The files that an update left in conflict. */
  readonly conflicts: ReadonlyArray<string>
}

const decodePaths = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Array(Schema.String)))

const parseSending = ([line = "", message = ""]: ReadonlyArray<string>): ReadonlyArray<Sending> => {
  const [ref = "", base, source, landing] = line.trim().split(" ")
  const id = ref.slice(SENT.length)
  const [from, to, onto] = ["From", "To", "Onto"].map((key) => trailerOf(message, key))
  if (!source || !landing || !from || !onto || !/^\d+-/.test(id)) return []
  const kind = message.startsWith("update") ? "update" : "transfer"
  const declined = trailerOf(message, "Declined")?.split(" ") ?? []
  const conflicts = Option.getOrElse(decodePaths(trailerOf(message, "Conflicts")), () => [])
  return [{ id, order: Number.parseInt(id), kind, from, to, source, onto, landing, base, declined, conflicts }]
}

/** All of them, oldest first. */
export const listSendings = Effect.fnUntraced(function* (repo: Repository) {
  const format = "--format=%(refname) %(tree) %(parent)%00%(contents)%00"
  const records = recordsOf(yield* repo.git("read", ["for-each-ref", format, SENT]))
  const sendings = Arr.chunksOf(records, 2).flatMap(parseSending)
  return sendings.toSorted((a, b) => a.order - b.order)
})

/** Writes the commit, and gives the move that makes its ref. That goes in one transaction with the landing. */
export const writeSending = Effect.fnUntraced(function* (repo: Repository, sending: Omit<Sending, "id">) {
  const { order, kind, from, to, source, onto, landing, base, declined, conflicts } = sending
  const trailers = printTrailers({
    From: from,
    To: to,
    Onto: onto,
    Declined: declined.join(" "),
    Conflicts: conflicts.length === 0 ? undefined : JSON.stringify(conflicts),
  })
  const message = `${kind} sent\n\n${trailers}`
  const commit = yield* writeCommit(repo, { parents: [source, landing], tree: base, edits: [], message })
  const move: RefMove = { ref: `${SENT}${String(order).padStart(6, "0")}-${landing}`, from: "", to: commit }
  return move
})
