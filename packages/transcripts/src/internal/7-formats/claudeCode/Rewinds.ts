/** A prompt and all that hangs from it, up to the next prompts. */
interface Branch {
  readonly above: Branch | undefined
  /** The number of the last prompt typed here or below. */
  lastUsed: number
  /** The number of the later prompt that took its place. */
  replacedBy: number
  isAbandoned: boolean
}

const recordsPerGeneration = 50_000

/**
 * Finds the turns that a person took back. Claude Code writes no marker for a rewind: the next prompt just has the same
 * parent as an earlier prompt. Other forks and breaks in the chain of parents are not rewinds. Compaction, hooks and
 * parallel calls cause them too, and the turns that they bypass were really said.
 */
export class Rewinds {
  private readonly branches: Array<Branch> = []
  private readonly promptsByParent = new Map<string, Branch>()
  private readonly turnBranches: Array<Branch | undefined> = []
  private current: Branch | undefined
  // Only recent records are remembered, so that memory follows the dialog and not the file.
  private recent = new Map<string, Branch | undefined>()
  private older = new Map<string, Branch | undefined>()

  /** Whether a record with this id has been visited lately. */
  has(uuid: string): boolean {
    return this.recent.has(uuid) || this.older.has(uuid)
  }

  /** Places a record under its parent. */
  visit(uuid: string, parent: string | undefined, isPrompt: boolean): void {
    this.current = parent === undefined ? undefined : (this.recent.get(parent) ?? this.older.get(parent))
    if (isPrompt) this.branchOff(parent)
    if (this.recent.size >= recordsPerGeneration) {
      this.older = this.recent
      this.recent = new Map()
    }
    this.recent.set(uuid, this.current)
  }

  /** Notes that the turns up to `count` came from the last record visited. */
  claimTurns(count: number): void {
    while (this.turnBranches.length < count) this.turnBranches.push(this.current)
  }

  /** Gives the test that a turn was not rewound. A replaced branch still counts if someone later went on with it. */
  survivors(): (turn: unknown, place: number) => boolean {
    // From the leaves up, a branch is in use as long as any below it is.
    for (const { above, lastUsed } of this.branches.toReversed()) {
      if (above !== undefined) above.lastUsed = Math.max(above.lastUsed, lastUsed)
    }
    // From the root down, a branch goes with the one above it.
    for (const branch of this.branches) {
      branch.isAbandoned = branch.replacedBy > branch.lastUsed || branch.above?.isAbandoned === true
    }
    return (_, place) => this.turnBranches[place]?.isAbandoned !== true
  }

  private branchOff(parent: string | undefined): void {
    const number = this.branches.length
    const earlier = parent === undefined ? undefined : this.promptsByParent.get(parent)
    if (earlier !== undefined) earlier.replacedBy = number
    this.current = { above: earlier?.above ?? this.current, lastUsed: number, replacedBy: -1, isAbandoned: false }
    this.branches.push(this.current)
    if (parent !== undefined) this.promptsByParent.set(parent, this.current)
  }
}
