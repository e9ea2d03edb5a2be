import { stripVTControlCharacters } from "node:util"

// oxlint-disable-next-line no-control-regex -- these are the characters that a terminal would obey
const controls = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]+/g

/** What a program printed, without its colours or anything else that a terminal would obey. */
export const plainOutput = (text: string): string =>
  stripVTControlCharacters(text).replace(/\r\n?/g, "\n").replace(controls, "")
