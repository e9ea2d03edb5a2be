// Rules that git-layer and memory-tree apply and users do not need. Only our own packages can import `#core/rules`.
export { COMPACTOR_ROLE, dialogPaths, inLayout, isKeeper, isWithin, layoutOf, pathsClearedAtBirth } from "./dialog.ts"
export { contextFromEntries, inReadingOrder } from "./AgentContext.ts"
export { ancestorsOf } from "./agentId.ts"
export { type Compaction, type CompactionPlan, type DialogFiles, planCompaction } from "./compaction.ts"
export { parseEntryPath } from "./entryFile.ts"
export { type EntryName } from "./Entry.ts"
export { entryToTurn } from "./entryTurn.ts"
export { forkRefusal, type ForkRequest } from "./forkLimits.ts"
