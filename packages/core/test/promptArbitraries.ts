import * as Response from "effect/ai/Response"
import * as Arbitrary from "effect/Arbitrary"
import * as Schema from "effect/Schema"
import { Arbitraries, Block, type Entry } from "forkleaf/core"

const { all, array, map, schema } = Arbitrary
const { text } = Arbitraries

export const oneOf = <A>(...choices: Array<Arbitrary.Arbitrary<A>>) =>
  Arbitrary.flatMap(schema(Schema.Literals([...choices.keys()])), (index) => choices[index]!)

export const among = <const A>(...values: Array<A>) => oneOf(...values.map((value) => Arbitrary.Constant(value)))

const flag = schema(Schema.Boolean)

/** Any JSON, as it is after being written once, which makes 0 of -0. */
const plainJson = map(schema(Schema.Json), (value): Schema.Json => JSON.parse(JSON.stringify(value)))

const types = "text thinking redacted_thinking image document tool_use tool_result server_tool_use x_tool_result"
const vercelTypes = "tool_approval_request reasoning file tool-call tool-result content json"
const type = among(...`${types} ${vercelTypes}`.split(" "))
const fields = "text thinking signature data source url id name input tool_use_id content result sdk effect vercel"
const messageFields = "role tool_calls tool_call_id function arguments toolCallId toolName output value audio"
const field = among(...`${fields} ${messageFields}`.split(" "))

const objectOf = (value: Arbitrary.Arbitrary<Schema.Json>) =>
  map(all([type, array(all([field, value]), { maxLength: 5 })]), ([name, pairs]) => ({
    ...Object.fromEntries(pairs),
    type: name,
  }))

const leaf = oneOf<Schema.Json>(text, among("assistant", "tool", "a"), plainJson)
const inner = objectOf(leaf)
const odd = objectOf(oneOf<Schema.Json>(leaf, inner, array(inner, { maxLength: 2 })))
const oddBlocks = array(odd, { maxLength: 3 })

/** Any JSON, and often some with the types and fields of blocks and messages in the wrong places. */
export const json = oneOf<Schema.Json>(
  plainJson,
  odd,
  oddBlocks,
  all({ role: among("assistant", "tool", "user"), content: oddBlocks }),
  all({ role: among("assistant"), tool_calls: oddBlocks }),
)

const oddContent = map(oddBlocks, (blocks) => blocks.filter(Schema.is(Block)))

/** An entry whose blocks have the types that mean something, and fields of any shape. */
export const oddEntry = oneOf<Entry>(
  all({ kind: among("model"), seq: among(1), model: among("m"), content: oddContent }),
  all({ kind: among("tool"), seq: among(1), content: oddContent }),
)

const metadata = oneOf<Response.ProviderMetadata>(
  among({}),
  all({ other: all({ value: plainJson }) }),
  all({ google: all({ thoughtSignature: text }) }),
  all({ anthropic: all({ info: all({ type: among("thinking"), signature: text }) }) }),
  all({ anthropic: all({ info: all({ type: among("redacted_thinking"), redactedData: text }) }) }),
)

const words = map(text, (some) => `${some}.`)
const bytes = schema(Schema.Uint8Array)

type Parts = (id: string) => Array<Response.AnyPart>

const calls = map(
  all({
    name: among("run", "look-up"),
    params: plainJson,
    result: plainJson,
    providerExecuted: flag,
    isFailure: flag,
    metadata,
  }),
  ({ params, result, isFailure, ...both }): Parts =>
    (id) => [
      Response.makePart("tool-call", { ...both, id, params }),
      Response.makePart("tool-result", { ...both, id, result, encodedResult: result, isFailure, preliminary: false }),
    ],
)

const single = oneOf<Response.AnyPart>(
  map(all({ text: words, metadata }), (part) => Response.makePart("text", part)),
  map(all({ text, metadata }), (part) => Response.makePart("reasoning", part)),
  map(all({ mediaType: among("image/png", "audio/wav"), data: bytes, metadata }), (part) =>
    Response.makePart("file", part),
  ),
)

/** The parts of a response, with every call answered by the toolkit or by the provider. */
export const response = map(
  array(
    oneOf<Parts>(
      calls,
      map(single, (part) => () => [part]),
    ),
  ),
  (makers) => makers.flatMap((make, index) => make(`call_${index}`)),
)
