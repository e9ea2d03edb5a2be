// Where an agent's work came from, as the dispatch commits of its record tell it.
import { isRecord } from "./commitMessages.ts"
import { type DispatchCommit, workAt } from "./commits.ts"

export interface Origin {
  /** The agent and each one that it descends from: the work that it began with, and whose that was. Oldest first. */
  readonly births: ReadonlyArray<{ readonly id: string; readonly work: string; readonly from: string | undefined }>
  /** The commit of the project that all their work builds on. */
  readonly project: string | undefined
  /** The names of the project's branches, with the one that the root was started from first. */
  readonly branches: ReadonlyArray<string>
}

/** They stand in where a root has not noted the project's branches, as in forkleaf 0.1 and litany. */
export const USUAL_BRANCHES = ["main", "master"]

/** The work that an agent began with. litany's dispatch commit deletes the workspace's settings, which is no work. */
export const firstWorkOf = (dispatch: DispatchCommit): string =>
  isRecord(dispatch.message) || dispatch.dialog === undefined ? workAt(dispatch) : (dispatch.parents[0] ?? "")

export const originOf = (dispatches: ReadonlyArray<DispatchCommit>): Origin => {
  const births = dispatches.map((dispatch, index) => ({
    id: dispatch.id,
    work: firstWorkOf(dispatch),
    from: dispatch.from ?? dispatches[index - 1]?.id,
  }))
  const [root] = dispatches
  return {
    births,
    project: root?.project ?? births[0]?.work,
    branches: root?.branches ?? USUAL_BRANCHES,
  }
}
