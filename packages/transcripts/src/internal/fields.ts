import * as Predicate from "effect/Predicate"

// Vendors publish no schemas and change their files often, so each field is checked where it is used:
// an odd one then costs only itself, where a Schema for the record would cost the record's words.

/** A JSON object, of which nothing is known. */
export type Fields = Readonly<Record<string, unknown>>

/** Gives `undefined`, which no JSON stands for, if the text is not JSON. */
export const parseJson = (text: string): unknown => {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

const none: Fields = {}

/** The value if it is an object, else one with no fields. */
export const fieldsOf = (value: unknown): Fields => (Predicate.isObject(value) ? value : none)

/** The value if it is an array, else an empty one. */
export const listOf = (value: unknown): ReadonlyArray<unknown> => (Array.isArray(value) ? value : [])

/** The value if it is a string with something in it. */
export const textOf = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined

/** A role or a type in lower case, as vendors spell it, even if a person or a spreadsheet spelt it otherwise. */
export const wordOf = (value: unknown): string => {
  if (typeof value !== "string") return ""
  return /^[a-z_-]*$/.test(value) ? value : value.normalize("NFKC").trim().toLowerCase().replace(/\.$/, "")
}

/** Whether a name is a UUID, and so a session's id and not a name that someone gave a copy of its file. */
export const isUuid = (name: string): boolean => /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(name)

/** A piece of the input, short enough for a message. */
export const quote = (text: string): string => JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text)
