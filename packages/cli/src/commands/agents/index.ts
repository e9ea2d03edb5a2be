import type { Loaders } from "../../loaders.ts"

export const agentCommands: Loaders = {
  start: () => import("./start.ts"),
  fork: () => import("./fork.ts"),
  append: () => import("./append.ts"),
  context: () => import("./context.ts"),
  run: () => import("./run.ts"),
  diff: () => import("./diff.ts"),
  transfer: () => import("./transfer.ts"),
  update: () => import("./update.ts"),
  compact: () => import("./compact.ts"),
  checkout: () => import("./checkout.ts"),
  retire: () => import("./retire.ts"),
  prune: () => import("./prune.ts"),
  agents: () => import("./agents.ts"),
  audit: () => import("./audit.ts"),
}
