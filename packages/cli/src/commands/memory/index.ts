import type { Loaders } from "../../loaders.ts"

export const memoryCommands: Loaders = {
  search: () => import("./search.ts"),
  show: () => import("./show.ts"),
  tree: () => import("./tree.ts"),
  seal: () => import("./seal.ts"),
  forget: () => import("./forget.ts"),
  check: () => import("./check.ts"),
  export: () => import("./export.ts"),
}
