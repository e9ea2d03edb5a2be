import type { EmbedOptions } from "../../domain/embedding.ts"
import { DEFAULT_MODEL, type ModelSettings } from "../../models/Model.ts"

/** The model that `embed` is to use. What is not given stays as remembered, unless the name is another. */
export const chooseModel = (
  remembered: ModelSettings | undefined,
  { model, pooling, queryPrefix, passagePrefix }: EmbedOptions,
): ModelSettings => {
  const name = model ?? remembered?.name ?? DEFAULT_MODEL
  const kept = name === remembered?.name ? remembered : { name }
  return {
    ...kept,
    pooling: pooling ?? kept.pooling,
    queryPrefix: queryPrefix ?? kept.queryPrefix,
    passagePrefix: passagePrefix ?? kept.passagePrefix,
  }
}

/** Equal for two settings if their vectors can be compared. */
export const identityOf = (settings: ModelSettings): string => {
  const { name, revision = "", pooling = "mean", queryPrefix = "", passagePrefix = "" } = settings
  return JSON.stringify([name, revision, pooling, queryPrefix, passagePrefix])
}
