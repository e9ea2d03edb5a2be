import * as Flag from "effect/cli/Flag"
import * as Option from "effect/Option"

export const textFlag = (name: string, metavar: string, description: string): Flag.Flag<string> =>
  Flag.String(name).pipe(Flag.withMetavar(metavar), Flag.withDescription(description))

export const optionalFlag = (name: string, metavar: string, description: string): Flag.Flag<string | undefined> =>
  textFlag(name, metavar, description).pipe(Flag.optional, Flag.map(Option.getOrUndefined))

export const switchFlag = (name: string, description: string): Flag.Flag<boolean> =>
  Flag.Boolean(name).pipe(Flag.withDescription(description), Flag.withDefault(false))
