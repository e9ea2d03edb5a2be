// Why a transfer changed nothing. Each message ends with the commands that answer it.
import * as Schema from "effect/Schema"
import { listed, Paths } from "../../repo/errors.ts"

const request = {
  agent: Schema.String,
  /** The branch that the work was compared with. */
  into: Schema.String,
  paths: Paths,
  /** The words of the command that was refused, after `forkleaf`. */
  command: Schema.optional(Schema.Array(Schema.String)),
}

type Request = Schema.Struct.Type<typeof request>

const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`

const printed = (words: ReadonlyArray<string>): string => `\n  forkleaf ${words.map(shellWord).join(" ")}`

const wordsOf = ({ agent, into, command }: Request): ReadonlyArray<string> =>
  command ?? ["transfer", agent, "--into", into]

/** The same transfer, with more words. */
const transferWith = (refused: Request, ...more: ReadonlyArray<string>): string =>
  printed([...wordsOf(refused), ...more])

/** The same transfer, of whatever the agent has by then. */
const laterTransfer = (refused: Request, ...more: ReadonlyArray<string>): string =>
  printed([...wordsOf(refused).filter((word) => !word.startsWith("--at=")), ...more])

const updateFor = (refused: Request): string => {
  const repo = wordsOf(refused).filter((word) => word.startsWith("--repo="))
  return printed(["update", refused.agent, "--from", refused.into, ...repo])
}

/** The agent and the target both changed `paths`. Nothing was changed. */
export class TransferConflict extends Schema.TaggedError<TransferConflict>()("TransferConflict", {
  ...request,
  reason: Schema.Union([
    Schema.TaggedStruct("BothChanged", {}),
    /** The work builds on commits of the project that the target lacks. */
    Schema.TaggedStruct("NeedsCommits", {}),
    /** All of `paths` come from work that was sent before, so `onlyNew` gets past them. */
    Schema.TaggedStruct("SentBefore", {}),
    /** The parent has other summaries under the names of a compactor's. */
    Schema.TaggedStruct("SummariesClash", {}),
  ]),
  /** Those of `paths` in which the work builds on commits that the target lacks. */
  needsCommits: Paths,
}) {
  override get message(): string {
    const { agent, into, paths, needsCommits } = this
    const what = `The work of ${agent} conflicts with ${into} in ${listed(paths)}. Nothing was changed.`
    const settle = `Update the agent, settle those files in its worktree, commit them, and transfer again:${updateFor(this)}${laterTransfer(this)}`
    switch (this.reason._tag) {
      case "BothChanged":
        return `${what} ${settle}`
      case "NeedsCommits":
        return `${what} In ${listed(needsCommits)} it builds on commits that are not the agent's and that ${into} lacks: merge those into ${into} first, if they belong there, or undo the agent's changes to those files. Then:${laterTransfer(this)}`
      case "SentBefore":
        return `${what} That work was sent before, and ${into} has other lines in its place. To keep those:${transferWith(this, "--only-new")}\nOr combine the two. ${settle}`
      case "SummariesClash":
        return `${what} Rename those summaries, commit that, and transfer again:${laterTransfer(this)}`
    }
  }
}

/** The target once received work in `paths`, and someone took it out. Only the caller knows whether it should come back. */
export class WorkTakenOut extends Schema.TaggedError<WorkTakenOut>()("WorkTakenOut", {
  ...request,
  /** Those of `paths` in which newer work builds on what was taken out, so that `onlyNew` cannot leave that out. */
  builtOn: Paths,
}) {
  override get message(): string {
    const { agent, into, paths, builtOn } = this
    const what = `${into} received work of ${agent} in ${listed(paths)}, and someone took it out. Nothing was changed.`
    const again = `To bring it back:${transferWith(this, "--again")}`
    const onlyNew =
      builtOn.length === 0
        ? `To leave it out, and not be asked again:${transferWith(this, "--only-new")}`
        : `--only-new cannot leave it out until the agent undoes its newer changes to ${listed(builtOn)}, which build on it.`
    return `${what} ${again}\n${onlyNew}`
  }
}

/** An update left `paths` in conflict, and nobody has settled them. */
export class UnresolvedConflicts extends Schema.TaggedError<UnresolvedConflicts>()("UnresolvedConflicts", {
  ...request,
  /** Those of `paths` that have no markers to show it: a binary file, or an edit against a deletion. */
  unmarked: Paths,
}) {
  override get message(): string {
    const { agent, paths, unmarked } = this
    const marked = paths.filter((path) => !unmarked.includes(path))
    if (marked.length > 0) {
      return `${agent} still has conflict markers in ${listed(marked)}. Edit those files, commit them, and transfer again:${laterTransfer(this)}`
    }
    const settled = unmarked.map((path) => `--settled=${path}`)
    return `An update left ${agent} in conflict in ${listed(unmarked)}, which no markers show. Change or delete those files in its worktree, commit that, and transfer again. If they are right as they are:${transferWith(this, ...settled)}`
  }
}
