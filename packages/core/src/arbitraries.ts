import * as Arbitrary from "effect/Arbitrary"
import * as DateTime from "effect/DateTime"
import * as Schema from "effect/Schema"
import type { Block } from "./context/Block.ts"
import type { Entry } from "./context/Entry.ts"
import type { Conversation, Turn } from "./Conversation.ts"
import { branchScopedPaths, type Layout } from "./dialog.ts"
import { makeAgentId } from "./family/agentId.ts"

type Of<A> = Arbitrary.Arbitrary<A>

const integer = (minimum: number, maximum: number): Of<number> =>
  Arbitrary.schema(Schema.Int.check(Schema.isBetween({ minimum, maximum })))

const oneOf = <A>(first: Of<A>, ...rest: ReadonlyArray<Of<A>>): Of<A> =>
  Arbitrary.flatMap(integer(0, rest.length), (index) => rest[index - 1] ?? first)

const among = <const A extends string>(values: ReadonlyArray<A>): Of<A> => Arbitrary.schema(Schema.Literals(values))

/** `required`, with all of `extras` or none. */
const withOptional = <A extends object, B extends object>(required: Of<A>, extras: Of<B>): Of<A | (A & B)> =>
  oneOf<A | (A & B)>(
    required,
    Arbitrary.map(Arbitrary.all([required, extras]), ([a, b]) => ({ ...a, ...b })),
  )

const characters = ["\0", "\ud800", "\udfff", "\n", "\r\n", " ", "-", "..", "/", "%", "%41", "é", "語", "🌿"]
const awkward = among([...characters, "__proto__", "## assistant\n", "---\n", "---\nfrom: someone\n---\n"])

/** Any string, and often an awkward one: empty, or with NUL, a lone surrogate, a heading or front matter. */
export const text: Of<string> = Arbitrary.map(
  Arbitrary.array(oneOf<string>(awkward, Arbitrary.schema(Schema.String)), { maxLength: 4 }),
  (pieces) => pieces.join(""),
)

const origin = Arbitrary.map(text, (name) => (name === "" || name === "tool" ? "openai/gpt-4o" : name))
const time = Arbitrary.map(integer(0, 4_102_444_800_000), DateTime.makeUnsafe)
const json = oneOf<Schema.Json>(text, Arbitrary.Constant(null), Arbitrary.all({ count: integer(0, 9), text }))

/** The role of a turn or an agent: often one that has a rule, and otherwise any text. */
export const role: Of<string> = oneOf(among(["user", "assistant", "tool", "Tool", "worker", "compactor"]), text)

/** Either layout. */
export const layout: Of<Layout> = among(["flat", "nested"])

const otherNames = ["src", "Messages", "summary.md", "skills2", "001-user.md", "002-tool.json", "-r", "a b", "語", "*"]

/** A relative path that git can store: an agent's own file, a look-alike of one, or a project's. */
export const path: Of<string> = Arbitrary.map(
  Arbitrary.array(among([...branchScopedPaths("flat"), ...branchScopedPaths("nested"), ...otherNames]), {
    minLength: 1,
    maxLength: 3,
  }),
  (segments) => segments.join("/"),
)

/** A turn with awkward text, with or without tool calls and a time. */
export const turn: Of<Turn> = withOptional(
  withOptional(Arbitrary.all({ role, content: text }), Arbitrary.all({ toolCallsJson: text })),
  Arbitrary.all({ timestamp: time }),
)

/** A list of turns, which may be empty. */
export const turns: Of<ReadonlyArray<Turn>> = Arbitrary.array(turn)

/** A conversation with an awkward id, with or without a project, title and source. */
export const conversation: Of<Conversation> = withOptional(
  Arbitrary.all({ sessionId: text, turns }),
  Arbitrary.all({ project: text, title: text, source: text }),
)

/** A valid id, of a root or of an agent up to five generations below one. */
export const agentId: Of<string> = Arbitrary.map(
  Arbitrary.array(Arbitrary.all([time, integer(0, 0xffffffff)]), { minLength: 1, maxLength: 6 }),
  (births) => births.reduce((parent, [at, nonce]) => makeAgentId(parent, at, nonce), ""),
)

// Few ids, so that calls and results meet, miss and repeat.
const callId = among(["a", "b", "a_1"])

const block = oneOf<Block>(
  Arbitrary.all({ type: among(["text"]), text }),
  Arbitrary.all({ type: among(["tool_use"]), id: callId, name: text, input: json }),
  withOptional(
    Arbitrary.all({ type: among(["tool_result"]), tool_use_id: callId, content: json }),
    Arbitrary.all({ is_error: Arbitrary.schema(Schema.Boolean) }),
  ),
  Arbitrary.all({ type: among(["thinking", "image"]), data: json }),
)

const seq = integer(0, 2000)
const content = Arbitrary.array(block, { maxLength: 4 })

/** An entry of any kind. Its call ids are few, so they meet and repeat across entries. */
export const entry: Of<Entry> = oneOf<Entry>(
  withOptional(
    Arbitrary.all({ kind: among(["message"]), seq, sender: origin, text }),
    Arbitrary.all({ from: origin, depositedAt: time }),
  ),
  withOptional(Arbitrary.all({ kind: among(["model"]), seq, model: origin, content }), Arbitrary.all({ usage: json })),
  Arbitrary.all({ kind: among(["tool"]), seq, content }),
)

/** Entries numbered in order across 1000, with open calls, late results and results that answer nothing. */
export const transcript: Of<ReadonlyArray<Entry>> = Arbitrary.map(Arbitrary.array(entry), (entries) =>
  entries.map((one, index) => ({ ...one, seq: 997 + index })),
)
