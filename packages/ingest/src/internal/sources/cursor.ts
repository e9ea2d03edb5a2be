import { basename, join } from "node:path"
import * as Effect from "effect/Effect"
import { expandHome, folderSetting } from "../home.ts"
import type { Input } from "../Input.ts"
import { filesLike } from "./files.ts"
import type { Source } from "./Source.ts"

const transcriptsAt = filesLike("*/agent-transcripts/**/*.{jsonl,txt}")

/** A chat that is there in both forms is read from its JSON Lines, which say exactly what is speech. */
const withoutTextCopies = (inputs: ReadonlyArray<Input>): ReadonlyArray<Input> => {
  const names = new Set(inputs.map(({ name }) => basename(name)))
  return inputs.filter(({ name }) => !names.has(`${basename(name, ".txt")}.jsonl`))
}

/** The transcripts that the editor and the command both write. */
export const cursor: Source = {
  // The variables move only the command's files, so the usual folder is always tried.
  places: Effect.map(
    Effect.all([
      expandHome("~/.cursor"),
      folderSetting("CURSOR_CONFIG_DIR", "~/.cursor"),
      folderSetting("CURSOR_DATA_DIR", "~/.cursor"),
    ]),
    (folders) => folders.map((folder) => join(folder, "projects")),
  ),
  sessionsAt: (place) => Effect.map(transcriptsAt(place), withoutTextCopies),
}
