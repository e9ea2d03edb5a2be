import type { Dialog } from "../../8-dialog/Dialog.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, listOf, textOf } from "../../fields.ts"
import type { LogFormat } from "../Format.ts"
import { Log } from "../Log.ts"
import { pathInUri } from "../shared/paths.ts"
import { applyChange } from "./changes.ts"
import { readResponse } from "./response.ts"

const isChat = (value: Fields): boolean => Array.isArray(value.requests) && "responderUsername" in value

/** The whole chat, which is all of an older file or an export, and the first line of a newer file. */
const chatIn = (record: Fields): Fields | undefined => [record, fieldsOf(record.kind === 0 && record.v)].find(isChat)

const readRequest = (request: Fields, isLast: boolean, dialog: Dialog): void => {
  const { message, timestamp, modelState } = request
  if (request.shouldBeRemovedOnSend || request.isHidden) return dialog.drop("rewound")
  // A confirmation is a button such as "Try Again".
  if (request.confirmation || request.isSystemInitiated) dialog.drop("injected")
  else dialog.say("user", textOf(message) ?? textOf(fieldsOf(message).text) ?? "", timestamp)
  // Until a reply has ended, any of it may still be replaced.
  const isBeingWritten = isLast && fieldsOf(modelState).value === 0
  if (!isBeingWritten) readResponse(listOf(request.response).map(fieldsOf), timestamp, dialog)
}

class ChatLog extends Log {
  private chat: Fields = {}

  override endsBefore(record: Fields): boolean {
    const next = chatIn(record)
    return next !== undefined && (next.sessionId === undefined || next.sessionId !== this.chat.sessionId)
  }

  push(record: Fields): void {
    const chat = chatIn(record)
    if (chat !== undefined) this.chat = chat
    else if (!applyChange(this.chat, record))
      this.dialog.warn("a change to the chat names no place in it, and was skipped")
  }

  end(): Draft {
    const { dialog, chat, place } = this
    const requests = listOf(chat.requests).map(fieldsOf)
    for (const request of requests) readRequest(request, request === requests.at(-1), dialog)
    const workspace = place.folderNames[0] === "chatSessions" ? fieldsOf(place.json("../workspace.json")) : {}
    return {
      dialog,
      sessionId: textOf(chat.sessionId),
      title: textOf(chat.customTitle) ?? textOf(chat.computedTitle),
      timestamp: dialog.timeOf(chat.creationDate),
      cwd: pathInUri(workspace.folder),
    }
  }
}

/** The chat sessions of GitHub Copilot in VS Code, and their exports. */
export const copilotChat: LogFormat<"copilot-chat"> = {
  name: "copilot-chat",
  kind: "log",
  recognises: (record) => chatIn(record) !== undefined,
  open: (warn, place) => new ChatLog(warn, place),
}
