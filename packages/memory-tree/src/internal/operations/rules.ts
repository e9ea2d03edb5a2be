// What a memory keeps out, on its way to another memory and back.
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import type { MemoryRules } from "forkleaf/core"
import { allNames, saveNameUpdate } from "../sql/nameRows.ts"
import type { Namespace } from "../sql/Namespace.ts"
import {
  allExclusions,
  allSecretPrints,
  exclusionsInFull,
  saveExclusion,
  saveKeepFootprint,
  saveKeptOut,
  settingsOf,
} from "../sql/privacyRows.ts"
import { allProjects } from "../sql/sessionRows.ts"
import { namesCoveredBy } from "../tree/exclusion.ts"
import { currentName, type Names } from "../tree/projects.ts"
import { hideSecrets } from "../tree/secrets.ts"
import { redactByPrints } from "./redact.ts"

const withoutEmpty = (lists: MemoryRules): MemoryRules =>
  Record.filter(lists as Record<string, unknown>, (list) => Array.isArray(list) && list.length > 0)

/** The rules that go before the sessions, so that another memory's copy of a turn or a project is known for the same. */
export const rulesBefore = Effect.fnUntraced(function* (db: Namespace) {
  const secrets = yield* allSecretPrints(db)
  const known = yield* allNames(db)
  const stored = new Set(yield* allProjects(db))
  const formerNames = known.filter(({ kind, name, project }) => kind === "project" && name !== project)
  const renamed = new Set(formerNames.map(({ project }) => project).filter((project) => stored.has(project)))
  const covered = new Set((yield* allExclusions(db)).flatMap((rule) => namesCoveredBy(rule, known)))
  const names = known
    .filter((each) => covered.has(each) || renamed.has(each.project))
    .filter(({ name, project }) => [name, project].every((text) => hideSecrets(secrets, text) === text))
  return withoutEmpty({ secrets, names })
})

/** The rules that go after the sessions, so that those which were stored before a rule was made are restored too. */
export const rulesAfter = Effect.fnUntraced(function* (db: Namespace) {
  const { keepFootprint } = yield* settingsOf(db)
  const rules: MemoryRules = withoutEmpty({ exclusions: yield* exclusionsInFull(db) })
  return keepFootprint ? rules : { ...rules, keepFootprint }
})

/** Takes over what another memory knows of each project, and joins what is stored here under its former names. */
const importNames = Effect.fnUntraced(function* (db: Namespace, imported: Names) {
  for (const theirs of new Set(imported.map(({ project }) => project))) {
    const known = yield* allNames(db)
    const project = currentName(known, theirs)
    const names = imported.filter((each) => each.project === theirs)
    const formerNames = names.flatMap(({ kind, name }) => (kind === "project" && name !== project ? name : []))
    yield* saveNameUpdate(db, {
      project,
      names,
      joining: formerNames.filter((name) => currentName(known, name) === name),
    })
  }
})

/** Adds an export's rules to the memory's own, inside a transaction. Its secrets go from what is stored here too. */
export const importRules = Effect.fnUntraced(function* (db: Namespace, rules: MemoryRules, nextKey: () => number) {
  const { secrets = [], names = [], exclusions = [], keepFootprint } = rules
  yield* redactByPrints(db, secrets, nextKey)
  yield* importNames(db, names)
  for (const { rule } of exclusions) yield* saveExclusion(db, rule)
  yield* saveKeptOut(db, exclusions)
  if (keepFootprint === false) yield* saveKeepFootprint(db, false)
})
