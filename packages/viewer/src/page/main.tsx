import * as Effect from "effect/Effect"
import { render } from "preact"
import { App } from "./App.tsx"
import { admit } from "./lib/client.ts"
import { listenForKeys } from "./lib/keys.ts"
import { startNavigation } from "./lib/navigation.ts"

await Effect.runPromise(admit)
startNavigation()
listenForKeys()
render(<App />, document.getElementById("app") ?? document.body)
