// A stand-in for a provider's model, so that translate.ts runs with no key and no network.
import { ScriptedModel } from "forkleaf/harness"

const write = (file: string, text: string) => ({ call: "write", params: { file, text } })

/** Every language that a patch of languages.txt mentions, on either side of a conflict. */
const languagesIn = (patch: string): string =>
  [...new Set(patch.match(/(?<=^[ +])[A-Z][a-z]+\n/gm))].toSorted().join("")

/** It plays the lead and the workers. The one for Klingon overwrites the original, and so fails its review. */
export const model = ScriptedModel.layer(({ goal, message, results }) => {
  const language = /^Translate into (\w+)/.exec(goal)?.[1]
  if (language === undefined) return "The workers have translated the app."
  if (message.includes("<<<<<<<"))
    return results.length > 0 ? "Settled." : [write("languages.txt", languagesIn(message))]
  if (results.length > 0) return `I translated it into ${language}.`
  if (language === "Klingon") return [write("English.txt", "nuqneH\n")]
  return [write(`${language}.txt`, `hello in ${language}\n`), write("languages.txt", `English\n${language}\n`)]
})
