import type { VNode } from "preact"
import { useLayoutEffect, useRef } from "preact/hooks"
import { setParams, textIn, type Visit } from "../lib/navigation.ts"
import { visible } from "../lib/visible.ts"

/** What every control of a filter is given. */
export interface FieldProps {
  readonly visit: Visit
  /** The filter in the link that it stands for. */
  readonly name: string
  readonly label: string
}

/** A filter that is typed. It takes effect on Enter or on leaving it, since half a date is no date. */
export const TextField = ({ visit, name, label, hint }: FieldProps & { readonly hint: string }): VNode => {
  const input = useRef<HTMLInputElement>(null)
  const value = textIn(visit, name) ?? ""
  // Set only when the link changes, so that a refresh does not undo what is being typed.
  useLayoutEffect(() => {
    if (input.current !== null) input.current.value = value
  }, [value])
  return (
    <label class="field">
      <span>{label}</span>
      <input
        ref={input}
        type="text"
        placeholder={hint}
        autocomplete="off"
        spellcheck={false}
        onChange={({ currentTarget }) => setParams({ [name]: currentTarget.value.trim() })}
      />
    </label>
  )
}

interface ChoiceProps extends FieldProps {
  readonly among: ReadonlyArray<string>
}

/** A filter that is chosen. */
export const ChoiceField = ({ visit, name, label, among }: ChoiceProps): VNode => {
  const chosen = textIn(visit, name) ?? ""
  const choices = chosen === "" || among.includes(chosen) ? among : [chosen, ...among]
  return (
    <label class="field">
      <span>{label}</span>
      <select value={chosen} onChange={({ currentTarget }) => setParams({ [name]: currentTarget.value })}>
        <option value="">All</option>
        {choices.map((choice) => (
          <option value={choice}>{visible(choice)}</option>
        ))}
      </select>
    </label>
  )
}

/** A filter that is on or off. */
export const SwitchField = ({ visit, name, label }: FieldProps): VNode => (
  <label class="switch">
    <input
      type="checkbox"
      checked={visit.params.has(name)}
      onChange={({ currentTarget }) => setParams({ [name]: currentTarget.checked ? 1 : undefined })}
    />
    {label}
  </label>
)
