import type { Loaders } from "../../loaders.ts"

export const integrationCommands: Loaders = {
  sync: () => import("./sync.ts"),
  hook: () => import("./hook.ts"),
  mcp: () => import("./mcp.ts"),
  view: () => import("./view.ts"),
}
