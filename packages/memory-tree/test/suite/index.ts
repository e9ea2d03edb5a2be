import { behind } from "./behind.ts"
import { correcting } from "./correcting.ts"
import { everyday } from "./everyday.ts"
import { growing } from "./growing.ts"
import { lineage } from "./lineage.ts"
import { literally } from "./literally.ts"
import { model } from "./model.ts"
import { periods } from "./periods.ts"
import { privacy } from "./privacy.ts"
import { redacting } from "./redacting.ts"
import { sealing } from "./sealing.ts"
import { searching } from "./searching.ts"
import type { NewStore } from "./support.ts"
import { upkeep } from "./upkeep.ts"
import { watching } from "./watching.ts"

/** What every store must do. It runs unchanged on SQLite and on PostgreSQL. */
export const behavesAsAMemoryTree = (newStore: NewStore) => {
  for (const part of [
    growing,
    correcting,
    lineage,
    redacting,
    privacy,
    searching,
    literally,
    everyday,
    behind,
    sealing,
    periods,
    upkeep,
    watching,
    model,
  ])
    part(newStore)
}
