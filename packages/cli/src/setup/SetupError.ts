import * as Schema from "effect/Schema"

const detail = Schema.String

/** Why a settings file could not be changed. No detail quotes the file, which may hold a secret. */
export const SetupFailure = Schema.Union([
  Schema.TaggedStruct("DoesNotParse", { detail }),
  Schema.TaggedStruct("UnexpectedShape", { setting: Schema.String }),
  Schema.TaggedStruct("Inaccessible", { detail }),
  Schema.TaggedStruct("AppFailed", { detail }),
])
export type SetupFailure = typeof SetupFailure.Type

const explain = (reason: SetupFailure): string => {
  switch (reason._tag) {
    case "DoesNotParse":
      return `It does not parse: ${reason.detail}. Mend it`
    case "UnexpectedShape":
      return `Its "${reason.setting}" is given twice, or not in the usual form. Mend that`
    case "Inaccessible":
      return `It cannot be read or written: ${reason.detail}. See to that`
    case "AppFailed":
      return `The app's own command failed: ${reason.detail}. See to that`
  }
}

/** A settings file was not changed. */
export class SetupError extends Schema.TaggedError<SetupError>()("SetupError", {
  path: Schema.String,
  reason: SetupFailure,
}) {
  override get message(): string {
    return `${this.path} was left as it is. ${explain(this.reason)}, and run this again.`
  }
}
