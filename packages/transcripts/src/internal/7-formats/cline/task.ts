import type { Outcome } from "../../8-dialog/Actions.ts"
import type { Dialog } from "../../8-dialog/Dialog.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { fieldsOf, isUuid, listOf, textOf } from "../../fields.ts"
import type { Place } from "../../Place.ts"
import type { FolderFormat } from "../Format.ts"

/** A task's folder. The screen's log is the cleaner copy: it has times, and marks who spoke. */
export const clineTask: FolderFormat<"cline"> = {
  name: "cline",
  kind: "folder",
  mainFile: "ui_messages.json",
  copy: "api_conversation_history.json",
}

/** What a task's folder says about it. Roo keeps the facts there, and Cline in one list for all tasks. */
export const taskAt = (place: Place, dialog: Dialog): Draft => {
  const [id = "", above] = place.folderNames
  // Cline's id is the time when the task began, and Roo's is a UUID.
  const startedAt = /^\d{13}$/.test(id) ? id : undefined
  if (above !== "tasks" && !isUuid(id) && startedAt === undefined) return { dialog }
  const inList = (): unknown =>
    listOf(place.json("../../state/taskHistory.json")).find((each) => fieldsOf(each).id === id)
  const facts = fieldsOf(place.json("history_item.json") ?? inList())
  const parentSessionId = textOf(facts.parentTaskId)
  return {
    dialog,
    sessionId: parentSessionId === undefined ? id : `${parentSessionId}/${id}`,
    parentSessionId,
    timestamp: dialog.timeOf(facts.ts ?? startedAt),
    cwd: textOf(facts.workspace) ?? textOf(facts.cwdOnTaskInitialization),
  }
}

/** How a call ended, by what Cline or Roo tells the model. */
export const statusOf = (result: string): Outcome["status"] => {
  if (/^The user denied this operation|^\{"status":\s?"denied"/m.test(result)) return "refused"
  return /^The tool execution failed|^\{"status":\s?"error"/m.test(result) ? "failed" : "done"
}
