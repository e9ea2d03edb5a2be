import { type Fields, fieldsOf, textOf } from "../../fields.ts"

/** The earliest versions wrote this, then items with no envelope. */
export const isBareHeader = (record: Fields): boolean =>
  typeof record.id === "string" &&
  "timestamp" in record &&
  Object.keys(record).every((key) => ["id", "timestamp", "instructions", "git"].includes(key)) &&
  ("instructions" in record || "git" in record)

const spawnOf = (header: Fields): Fields => fieldsOf(fieldsOf(fieldsOf(header.source).subagent).thread_spawn)

/** The thread that started this one, if it is a sub-agent. */
export const spawnerOf = (header: Fields): string | undefined =>
  textOf(spawnOf(header).parent_thread_id) ?? textOf(header.parent_thread_id)

/** A sub-agent's id is `<root>/<its own>` at any depth, so it can spell its parent's id too. */
export const idsOf = (header: Fields): { readonly sessionId?: string; readonly parentSessionId?: string } => {
  const id = textOf(header.id)
  const spawner = spawnerOf(header)
  if (id === undefined) return {}
  if (spawner === undefined) return { sessionId: id }
  const { depth } = spawnOf(header)
  const root = textOf(header.session_id)
  const isNested = typeof depth === "number" && depth > 1 && root !== undefined && root !== id
  return isNested
    ? { sessionId: `${root}/${id}`, parentSessionId: `${root}/${spawner}` }
    : { sessionId: `${spawner}/${id}`, parentSessionId: spawner }
}

const appsOwnAgents = new Set<unknown>(["guardian", "guardian_review", "review", "compact", "memory_consolidation"])

/** Whether the app ran this thread for itself. Its prompt is a dump of the parent, or the parent has its answer. */
export const isAppsOwn = (header: Fields): boolean => {
  const { subagent, internal } = fieldsOf(header.source)
  return [header.thread_source, subagent, fieldsOf(subagent).other, internal].some((kind) => appsOwnAgents.has(kind))
}
