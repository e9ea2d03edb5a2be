import type { Loaders } from "../../loaders.ts"

export const memoryCommands: Loaders = {
  search: () => import("./search.ts"),
  list: () => import("./list.ts"),
  show: () => import("./show.ts"),
  resume: () => import("./resume.ts"),
  brief: () => import("./brief.ts"),
  stats: () => import("./stats.ts"),
  tree: () => import("./tree.ts"),
  seal: () => import("./seal.ts"),
  embed: () => import("./embed.ts"),
  forget: () => import("./forget.ts"),
  redact: () => import("./redact.ts"),
  exclude: () => import("./exclude.ts"),
  check: () => import("./check.ts"),
  export: () => import("./export.ts"),
}
