import * as Schema from "effect/Schema"

/** The program is not installed, or could not be started. */
export class ProgramNotStarted extends Schema.TaggedError<ProgramNotStarted>()("ProgramNotStarted", {
  program: Schema.String,
  cause: Schema.Defect(),
}) {
  override get message(): string {
    const detail = this.cause instanceof Error ? this.cause.message : String(this.cause)
    return `Cannot start ${JSON.stringify(this.program)} (${detail}). Install it, or give a program on the PATH, or a path from the agent's worktree.`
  }
}
