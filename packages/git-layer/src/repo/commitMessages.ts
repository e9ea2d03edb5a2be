// Commit messages are a stored format. Of a user's text, a role is quoted, and a transfer's message is checked.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"

export const DEFAULT_ROLE = "worker"

export interface Dispatch {
  readonly id: string
  readonly role: string
  /** litany's commits do not say. */
  readonly dialog: "kept" | "pruned" | undefined
  /** It is a fork-back-in. */
  readonly resumes: boolean
  /** A workflow of litany's forked it, to work on its parent's dialog. */
  readonly isProcedure?: boolean
  /** The branch or commit that its work came from, if that is not the agent whose record it continues. */
  readonly from?: string | undefined
  /** The commit of the project that a root's work builds on, if that is not where it started. */
  readonly project?: string | undefined
  /** The project's branches when a root was started. A branch that a worker makes later is not one of them. */
  readonly branches?: ReadonlyArray<string> | undefined
}

const hasLine = (message: string, line: string): boolean => message.split("\n").includes(line)

/** The trailers that have a value, as lines. */
export const printTrailers = (trailers: Readonly<Record<string, string | undefined>>): string =>
  Object.entries(trailers)
    .flatMap(([key, value]) => (value ? [`Forkleaf-${key}: ${value}\n`] : []))
    .join("")

export const trailerOf = (message: string, key: string): string | undefined =>
  new RegExp(`^Forkleaf-${key}: (.*)$`, "m").exec(message)?.[1]

export const WORK_TRAILER = "Forkleaf-Work"

/**
 * Marks a commit of a record that stands apart. Its first parent is the record before. Work that is new to the record
 * is its second parent, and otherwise `work` names the commit that the record has already.
 */
export const recordMessage = (message: string, work = "second parent"): string =>
  `${message}${/\nForkleaf-.*\n$/.test(message) ? "" : "\n"}${WORK_TRAILER}: ${work}\n`

export const isRecord = (message: string): boolean => message.includes(`\n${WORK_TRAILER}: `)

const printRole = (role: string): string => (/^[^\p{C}"]+$/u.test(role) ? role : JSON.stringify(role))

const unquote = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.String))

export const dispatchMessage = ({ id, role, dialog = "kept", resumes, from, project, branches }: Dispatch): string =>
  `dispatch: ${printRole(role)} [${id}]\n\n` +
  printTrailers({
    Dialog: dialog,
    Resumes: resumes ? "true" : undefined,
    From: from,
    Project: project,
    Branches: branches?.join(" "),
  })

/** An extended regular expression for the subject of one agent's dispatch commit, or of any. */
export const dispatchPattern = (id = "[0-9a-fTZ-]+"): string => `^(dispatch: (.*)|step 001: dispatch) \\[(${id})\\]$`

export const subjectOf = (message: string): string => message.split("\n", 1).join("")

export const parseDispatch = (message: string): Dispatch | undefined => {
  const [, , role = DEFAULT_ROLE, id] = new RegExp(dispatchPattern(), "s").exec(subjectOf(message)) ?? []
  if (id === undefined) return undefined
  return {
    id,
    role: Option.getOrElse(unquote(role), () => role),
    dialog: (["kept", "pruned"] as const).find((value) => hasLine(message, `Forkleaf-Dialog: ${value}`)),
    resumes: hasLine(message, "Forkleaf-Resumes: true"),
    isProcedure: /^Procedure: \S/m.test(message),
    from: trailerOf(message, "From"),
    project: trailerOf(message, "Project"),
    branches: trailerOf(message, "Branches")?.split(" "),
  }
}

/** `transcript 007: user [<id>]`, from the entry's file name. */
export const entrySubject = (id: string, path: string): string =>
  `transcript ${path.replace(/^.*\/(\d+)-(.*)\.\w+$/, "$1: $2")} [${id}]`

/** `007-user`, from that subject. */
export const entryNameOf = (message: string): string | undefined =>
  /^transcript (\d+): (.*) \[[^\]\n]*\]$/.exec(subjectOf(message))?.slice(1).join("-")

/** An extended regular expression for the subjects that show a commit to be of this agent's record. */
export const recordPattern = (id: string): string => `^(dispatch: .*|step 001: dispatch|transcript .*) \\[${id}\\]$`

/** An agent's id or a branch's name, and the commit whose work was taken from it. */
export interface Source {
  readonly name: string
  readonly commit: string
}

const sourceTrailer = ({ name, commit }: Source): string => `Forkleaf-Source: ${name} ${commit}\n`

export const sourcePattern = (id: string): string => `^Forkleaf-Source: ${id} `

const ONLY_DIALOG = "Forkleaf-Scope: dialog"

const transferSubject = (id: string): string => `work-product transfer [${id}]`

const updateSubject = (id: string): string => `work-product update [${id}]`

export const transferMessage = (source: Source, words = transferSubject(source.name)): string =>
  `${words.trim()}\n\n${sourceTrailer(source)}`

export const compactionMessage = (source: Source, words?: string): string =>
  `${transferMessage(source, words)}${ONLY_DIALOG}\n`

export const workMessage = (id: string): string => `work [${id}]\n`

export const retirementMessage = (id: string): string => `retired [${id}]\n`

export const ownCompactionMessage = (id: string): string => `compaction [${id}]\n\n${ONLY_DIALOG}\n`

/** Whether a user's message says something, and nothing that would be read back as one of ours. */
export const isPlainMessage = (words: string): boolean =>
  words.trim() !== "" &&
  !/\0|^\s*(Forkleaf-\w+:|compaction base \[|work-product update \[)/m.test(words) &&
  !new RegExp(dispatchPattern(), "m").test(words.trim())

export const updateMessage = (id: string, source: Source): string => `${updateSubject(id)}\n\n${sourceTrailer(source)}`

/** `git merge --squash` indents the messages that it quotes. */
const SOURCE_TRAILER = /^ *Forkleaf-Source: (\S+) ([\da-f]{40}|[\da-f]{64})$/gm

export const sourcesOf = (message: string): ReadonlyArray<Source> =>
  Array.from(message.matchAll(SOURCE_TRAILER), ([, name = "", commit = ""]) => ({ name, commit }))

/** The compactor that a compaction base of litany's names. */
export const compactorOf = (message: string): string | undefined => /^compaction base \[(.*)\]/.exec(message)?.[1]

/** It lands a compactor's summaries, as forkleaf or as litany writes that. */
export const isCompaction = (message: string): boolean =>
  hasLine(message, ONLY_DIALOG) || compactorOf(message) !== undefined

/** The commits that this one says it took work from. A compaction takes none of its source's work. */
export const workSourcesOf = (message: string): ReadonlyArray<Source> =>
  isCompaction(message) ? [] : sourcesOf(message)

/** As `git revert` and the forges' buttons write it. */
export const isRevert = (message: string): boolean =>
  /^revert\b/i.test(message) || /^This reverts commit /m.test(message)
