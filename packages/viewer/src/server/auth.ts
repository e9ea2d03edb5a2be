// Who gets in: whoever has this run's token, or the ticket that was handed to the browser's launcher.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto"
import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Ref from "effect/Ref"
import type * as Scope from "effect/Scope"
import { Api } from "../api/Api.ts"
import { Unauthorized } from "../api/errors.ts"
import { Owner } from "../api/Owner.ts"
import type { Handlers } from "./Handlers.ts"

/** The secrets of one run. */
export interface Keys {
  readonly token: string
  /** Other users can see a launcher's arguments with `ps`. So it gets this, which buys the token once. */
  readonly ticket: string
  /** Ends the ticket, and tells whether it was still good. */
  readonly spendTicket: Effect.Effect<boolean>
}

/** Not from Effect's `Random`, which can be seeded. */
const newSecret = (): string => randomBytes(24).toString("base64url")

/** Time enough for a browser to start. If none does, the ticket must not lie about for someone else. */
const TICKET_LASTS = "2 minutes"

/** Makes the secrets of a run. */
export const newKeys: Effect.Effect<Keys, never, Scope.Scope> = Effect.gen(function* () {
  const isTicketGood = yield* Ref.make(true)
  const spendTicket = Ref.getAndSet(isTicketGood, false)
  yield* Effect.forkScoped(Effect.delay(spendTicket, TICKET_LASTS))
  return { token: newSecret(), ticket: newSecret(), spendTicket }
})

const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest()

const isSame = (given: string, secret: string): boolean => timingSafeEqual(digestOf(given), digestOf(secret))

const refusal = new Unauthorized({
  message: 'Open the link that "forkleaf view" printed, with its token. Each run has a new one.',
})

/** Checks the token of each request for data. */
export const layerOwner = ({ token }: Keys): Layer.Layer<Owner> =>
  Layer.succeed(Owner, {
    bearer: (respond, { credential }) => (isSame(Redacted.value(credential), token) ? respond : Effect.fail(refusal)),
  })

/** Answers the page's first request. */
export const layerAuth = ({ token, ticket, spendTicket }: Keys): Handlers<"auth"> =>
  HttpApiBuilder.group(Api, "auth", (handlers) =>
    handlers.handle(
      "enter",
      Effect.fnUntraced(function* ({ payload: { key } }) {
        const isValid = isSame(key, ticket) ? yield* spendTicket : isSame(key, token)
        return isValid ? token : yield* refusal
      }),
    ),
  )
