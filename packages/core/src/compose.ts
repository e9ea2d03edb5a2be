import type { Turn } from "./Conversation.ts"

/** One `## <role>` section a turn. Never parse it back: a turn may itself hold such a heading. */
export const composeConversationMd = (turns: ReadonlyArray<Turn>): string =>
  turns.map(({ role, content }) => `## ${role}\n${content}${content.endsWith("\n") ? "" : "\n"}`).join("\n")
