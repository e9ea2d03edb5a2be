import * as Flag from "effect/cli/Flag"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import { optionalFlag, switchFlag, textFlag } from "./flags.ts"

export const Json = GlobalFlag.Setting("json")({
  flag: switchFlag("json", "Print the result, or the error, as JSON"),
})

export const Repo = GlobalFlag.Setting("repo")({
  flag: textFlag("repo", "DIR", "The git repository (default: here)").pipe(Flag.withDefault(".")),
})

export const Store = GlobalFlag.Setting("store")({
  flag: optionalFlag(
    "store",
    "PATH|URL",
    "The memory: a SQLite file, or a postgres:// URL or keyword string (default: $FORKLEAF_STORE, else forkleaf/memory.db in the XDG data folder)",
  ),
})

export const Namespace = GlobalFlag.Setting("namespace")({
  flag: textFlag("namespace", "NAME", "The tenant within the memory (default: default)").pipe(
    Flag.withDefault("default"),
  ),
})

export const globalFlags = [Json, Repo, Store, Namespace] as const

export const builtInFlags = [GlobalFlag.Help, GlobalFlag.Version, GlobalFlag.Completions]

/** What a handler needs in order to read the global flags. */
export type Globals = GlobalFlag.Setting.Identifier<(typeof globalFlags)[number]["id"]>
