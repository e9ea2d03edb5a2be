import { parseJson } from "../fields.ts"

// A string, a number that JSON lacks, or a last comma. The string comes first, so that nothing inside one is touched.
const slips = /("[^"\\]*(?:\\.[^"\\]*)*"?)|(-?Infinity|NaN)|,(?=\s*(?:[}\]]|$))/gs

/** Forgives what has only one meaning: Python's NaN and Infinity, and a comma too many. */
export const parseLenientJson = (text: string): unknown =>
  parseJson(
    text.replace(slips, (_, string?: string, notANumber?: string) => {
      if (string !== undefined) return string
      return notANumber === undefined ? "" : "null"
    }),
  )

// A nested object follows a colon, a comma or a bracket, so nothing inside a tool's payload is taken for a record.
const recordStart = /(?=\{"[a-z_])(?<![:,[]\s{0,200})/i

/** The whole records in a line where several were glued together, or one was written over the end of another. */
export const wholeRecordsIn = (line: string): ReadonlyArray<unknown> =>
  line
    .split(recordStart, 1000)
    .map(parseJson)
    .filter((value) => value !== undefined)
