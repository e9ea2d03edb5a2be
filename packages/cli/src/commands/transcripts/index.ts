import type { Loaders } from "../../loaders.ts"

export const transcriptCommands: Loaders = {
  archive: () => import("./archive.ts"),
  clean: () => import("./clean.ts"),
}
