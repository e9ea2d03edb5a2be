import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import { withAgents } from "../../agents/shared.ts"
import { switchFlag } from "../../flags.ts"
import { Json } from "../../globals.ts"
import { note, printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"
import { openInBrowser } from "../../viewing/browser.ts"
import { commandsFor } from "../../viewing/commands.ts"

export const command = Command.make(
  "view",
  {
    id: Argument.String("id").pipe(
      Argument.withDescription("A session, a summary or an agent to open at"),
      Argument.optional,
      Argument.map(Option.getOrUndefined),
    ),
    port: Flag.Int("port").pipe(
      Flag.withMetavar("N"),
      Flag.withDescription("The port on 127.0.0.1; 0 asks for a free one (default: 5323, or a free one)"),
      Flag.filter(
        (port) => port >= 0 && port <= 65_535,
        () => "a number from 0 to 65535",
      ),
      Flag.withDefault(undefined),
    ),
    noOpen: switchFlag("no-open", "Only print the link, and start no browser"),
  },
  Effect.fnUntraced(
    function* ({ id, port, noOpen }) {
      // Loaded here, since help and completions load every command.
      const { linkTo, serve } = yield* Effect.promise(() => import("forkleaf/viewer"))
      const { extras } = yield* Effect.promise(() => import("../../viewing/extras.ts"))
      const agents = yield* Effect.result(withAgents(Effect.succeed))
      const { url, oneTimeUrl, revoke } = yield* serve({
        port,
        // The build puts the page beside the folder of the bundled command.
        page: new URL("../viewer/", import.meta.url),
        first: yield* linkTo(id, agents),
        agents,
        commands: yield* commandsFor(Result.getOrUndefined(agents)?.repo),
        ...(yield* extras),
      })
      yield* printResult({ url }, () => [url])
      if (!(yield* Json)) yield* note("Whoever has this link can read the memory and the agents. Ctrl-C stops it.")
      if (!noOpen && !(yield* openInBrowser(oneTimeUrl))) {
        yield* revoke
        yield* note("No browser could be started. Open the link yourself.")
      }
      return yield* Effect.never
    },
    Effect.scoped,
    Effect.provide(memoryLayer),
  ),
).pipe(Command.withDescription("Read the memory and the agents in a browser"))

export const json = "{ url }, once it listens"
