import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Conversation } from "forkleaf/core"
import { MemoryTree } from "forkleaf/memory-tree"
import { jsonText, write } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

const charactersPerWrite = 1_000_000

/** One line, in pieces, since a long session's JSON may not fit in a string. `archive` relies on the turns coming last. */
const print = Effect.fnUntraced(function* ({ turns, ...details }: Conversation) {
  let text = `${jsonText(details).slice(0, -1)},"turns":[`
  for (const [index, turn] of turns.entries()) {
    if (text.length > charactersPerWrite) {
      yield* write(text)
      text = ""
    }
    text += index === 0 ? jsonText(turn) : `,${jsonText(turn)}`
  }
  yield* write(`${text}]}\n`)
})

export const command = Command.make("export", {}, () =>
  MemoryTree.use((memory) => Stream.runForEach(memory.export, print)).pipe(Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Print every session, tombstone and rule as lines that archive reads back"))
