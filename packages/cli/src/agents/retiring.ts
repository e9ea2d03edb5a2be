import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Archivist } from "forkleaf/archivist"
import { Agents, type Removed } from "forkleaf/git-layer"
import { Harness, type Retired, type RetireOptions } from "forkleaf/harness"
import type { Failure } from "../failure.ts"
import type { Globals } from "../globals.ts"
import { oneLine, plural } from "../output.ts"
import { memoryLayer } from "../store.ts"
import { indented } from "./shared.ts"

const SHOWN = 10

const sizeOf = (bytes: number): string => {
  if (bytes < 1000) return plural(bytes, "byte")
  return bytes < 1e6 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`
}

const describeRescued = ({ folder, paths, bytes }: NonNullable<Removed["rescued"]>): ReadonlyArray<string> => [
  `Rescued ${plural(paths.length, "file")} that no commit has (${sizeOf(bytes)}) to ${oneLine(folder)}:`,
  ...indented(paths.slice(0, SHOWN)),
  ...(paths.length > SHOWN ? [`  and ${paths.length - SHOWN} more`] : []),
]

/** Archives the agent's conversation in the memory, and removes the agent. */
export const retireAgent = (
  id: string,
  options: RetireOptions = {},
): Effect.Effect<Retired, Failure, Agents | Globals> =>
  Effect.provide(
    Harness.use((harness) => harness.retire(id, options)),
    Harness.layer.pipe(Layer.provide(Archivist.layer), Layer.provide(memoryLayer)),
  )

export const describeRetired = (outcome: Retired, name: string | null): ReadonlyArray<string> => [
  ...outcome.descendants.map((descendant) => `Retired ${descendant}.`),
  `Retired ${name === null ? outcome.id : `${oneLine(name)} (${outcome.id})`}. Its conversation in the memory: ${outcome.status}.`,
  ...[...(outcome.rescuedBelow ?? []), outcome.rescued ?? []].flat().flatMap(describeRescued),
]
