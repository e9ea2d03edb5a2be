import * as Argument from "effect/cli/Argument"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Agents, type AgentsOptions, type GitError, GitRunner, type UnsupportedGit } from "forkleaf/git-layer"
import { textFlag } from "../flags.ts"
import { type Globals, Repo } from "../globals.ts"
import { oneLine } from "../output.ts"

type OpenError = UnsupportedGit | GitError<"open repository">

/** The agents of the repository that `--repo` names. */
export const agentsLayerWith = (settings: Omit<AgentsOptions, "repo">): Layer.Layer<Agents, OpenError, Globals> =>
  Layer.unwrap(Effect.map(Repo, (repo) => Agents.layer({ ...settings, repo }))).pipe(Layer.provide(GitRunner.layer))

export const agentsLayer = agentsLayerWith({})

/** Opens them for one call. */
export const withAgents = <A, E>(
  use: (agents: Agents["Service"]) => Effect.Effect<A, E>,
): Effect.Effect<A, E | OpenError, Globals> => Effect.provide(Agents.use(use), agentsLayer)

export const agentArgument = Argument.String("agent").pipe(Argument.withDescription("An agent's id or unique name"))

export const roleFlags = {
  role: textFlag("role", "ROLE", "The child's role (default: worker)").pipe(Flag.withDefault("worker")),
  keepers: textFlag(
    "keeper",
    "ROLE",
    "A role that keeps the dialog; repeat it to name them all (default: compactor)",
  ).pipe(
    Flag.atLeast(0),
    Flag.map((roles) => (roles.length === 0 ? undefined : roles)),
  ),
}

export const indented = (paths: ReadonlyArray<string>): ReadonlyArray<string> =>
  paths.map((path) => `  ${oneLine(path)}`)

export const shortCommit = (commit: string): string => commit.slice(0, 10)
