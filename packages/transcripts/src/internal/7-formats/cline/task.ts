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
  if (above !== "tasks" && !isUuid(id) && !/^\d{13}$/.test(id)) return { dialog }
  const inList = (): unknown =>
    listOf(place.json("../../state/taskHistory.json")).find((each) => fieldsOf(each).id === id)
  const facts = fieldsOf(place.json("history_item.json") ?? inList())
  const parentSessionId = textOf(facts.parentTaskId)
  return {
    dialog,
    sessionId: parentSessionId === undefined ? id : `${parentSessionId}/${id}`,
    parentSessionId,
    // Cline's id is the time when the task began.
    timestamp: dialog.timeOf(facts.ts ?? (/^\d{13}$/.test(id) ? id : undefined)),
    cwd: textOf(facts.workspace) ?? textOf(facts.cwdOnTaskInitialization),
  }
}

/** Whether a tool's result says that the person did not let it run. */
export const isDenial = (result: string): boolean =>
  /^The user denied this operation|^\{"status":\s?"denied"/m.test(result)

/** Whether a tool's result says that it failed. */
export const isFailure = (result: string): boolean => /^The tool execution failed|^\{"status":\s?"error"/m.test(result)
