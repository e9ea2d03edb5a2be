import type { Turn } from "./Conversation.ts"

/** Drops the turns whose role is exactly `tool`, and strips tool calls from the rest. */
export const cleanConversation = (turns: ReadonlyArray<Turn>): ReadonlyArray<Turn> =>
  turns.filter((turn) => turn.role !== "tool").map(({ toolCallsJson: _, ...spoken }) => spoken)
