import { editorFolders } from "./editors.ts"
import { filesLike } from "./files.ts"
import type { Source } from "./Source.ts"

/** The editor's own chats. The extension keeps each a second time, in `GitHub.copilot-chat/`, which is left alone. */
export const copilotChat: Source = {
  places: editorFolders,
  sessionsAt: filesLike(
    "workspaceStorage/*/chatSessions/*.{json,jsonl}",
    "globalStorage/emptyWindowChatSessions/*.{json,jsonl}",
  ),
}
