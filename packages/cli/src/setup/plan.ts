// What is to become of one settings file. To undo is to plan with no settings wanted.
import { isDeepStrictEqual } from "node:util"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { isSetIn, Setting, type Syntax, valueAt } from "./Setting.ts"
import type { SetupFailure } from "./SetupError.ts"

/** What `setup` has added to one file. It is all that `--undo` may take away, and holds none of the user's settings. */
export const Receipt = Schema.Struct({
  /** Each with how many steps of its path were there before it. */
  added: Schema.Array(Schema.Struct({ setting: Setting, existed: Schema.Int })),
  /** The file before that, if it had only white space, or null if there was none. */
  blank: Schema.optionalKey(Schema.NullOr(Schema.String)),
})
export type Receipt = typeof Receipt.Type

export interface Plan {
  /** Null if there is to be no file. */
  readonly text: string | null
  readonly removed: ReadonlyArray<Setting>
  readonly added: ReadonlyArray<Setting>
  readonly receipt: Receipt
}

type Planned = Result.Result<Plan, SetupFailure>

const unexpected = (path: ReadonlyArray<string>): Result.Result<never, SetupFailure> =>
  Result.fail({ _tag: "UnexpectedShape", setting: path.join(".") || "top level" })

const withSetting = (syntax: Syntax, plan: Plan, setting: Setting): Planned =>
  Result.gen(function* () {
    const { path } = setting
    const settings = yield* syntax.parse(plan.text ?? "")
    if (isSetIn(settings, setting)) return plan

    const existed = path.filter((_, step) => valueAt(settings, path.slice(0, step + 1)) !== undefined).length
    const isContainer = existed === path.length ? Array.isArray : Predicate.isObject
    if (!isContainer(valueAt(settings, path.slice(0, existed)))) return yield* unexpected(path.slice(0, existed))

    const text = syntax.add(plan.text ?? "", setting)
    if (!isSetIn(Result.getOrUndefined(syntax.parse(text)), setting)) return yield* unexpected(path.slice(0, 1))

    // An earlier note of it is out of date, since someone has taken it out by hand.
    const others = plan.receipt.added.filter((earlier) => !isDeepStrictEqual(earlier.setting, setting))
    const isBlank = (plan.text ?? "").trim() === ""
    const receipt = { ...plan.receipt, ...(isBlank && { blank: plan.text }), added: [...others, { setting, existed }] }
    return { ...plan, text, added: [...plan.added, setting], receipt }
  })

const withoutSetting = (syntax: Syntax, plan: Plan, entry: Receipt["added"][number]): Planned =>
  Result.gen(function* () {
    const { setting, existed } = entry
    const receipt = { ...plan.receipt, added: plan.receipt.added.filter((other) => other !== entry) }
    const text = syntax.remove(plan.text ?? "", setting, existed)
    const after = syntax.parse(text)
    // An item that the user has edited is theirs now.
    if (Result.isFailure(after) || (!setting.isItem && isSetIn(after.success, setting)))
      return yield* unexpected(setting.path)
    if (text === (plan.text ?? "")) return { ...plan, receipt }

    const isBlankAgain = receipt.blank !== undefined && /^\s*(?:\{\})?\s*$/.test(text)
    return {
      ...plan,
      text: isBlankAgain ? (receipt.blank ?? null) : text,
      removed: [setting, ...plan.removed],
      receipt,
    }
  })

/** Takes out what was added earlier and is no longer wanted, and adds what is missing. `text` is null for no file. */
export const planFile = (
  syntax: Syntax,
  text: string | null,
  wanted: ReadonlyArray<Setting>,
  receipt: Receipt,
): Planned =>
  Result.gen(function* () {
    yield* syntax.parse(text ?? "")
    let plan: Plan = { text, removed: [], added: [], receipt }
    const stale = receipt.added.filter(({ setting }) => !wanted.some((each) => isDeepStrictEqual(each, setting)))
    for (const entry of stale.toReversed()) plan = yield* withoutSetting(syntax, plan, entry)
    for (const setting of wanted) plan = yield* withSetting(syntax, plan, setting)
    return plan
  })
