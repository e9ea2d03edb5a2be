import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Place } from "forkleaf/core"
import { isRooted } from "../../text/paths.ts"
import { allNames, saveNameUpdate } from "../sql/nameRows.ts"
import { exclusively, type Namespace, type Query } from "../sql/Namespace.ts"
import { leavesOfSessions } from "../sql/nodeRows.ts"
import { settingsOf } from "../sql/privacyRows.ts"
import { allProjects } from "../sql/sessionRows.ts"
import { currentName, isOrigin, isSighting, nameUpdateOf, projectOfPlace, type Sighting } from "../tree/projects.ts"

interface Placed {
  readonly sessionId?: string
  readonly places?: ReadonlyArray<Place> | undefined
}

/** Options with their project under its present name, so that a name which it once had still finds it. */
export const withCurrentName = <A extends { readonly project?: string | undefined }>(
  db: Namespace,
  options: A,
): Query<A> => {
  const { project } = options
  if (project === undefined) return Effect.succeed(options)
  return Effect.map(allNames(db), (names) => ({ ...options, project: currentName(names, project) }))
}

/**
 * The names that an earlier release gave to a repository, which it did not note. They are those of its sessions that were
 * stored while it existed. A name that git cannot have given was the user's choice.
 */
const namesBeforeUpgrade = Effect.fnUntraced(function* (
  db: Namespace,
  sessions: ReadonlyArray<Placed>,
  { repository }: Sighting,
  upgradedAtKey: number,
) {
  const ranThere = sessions.filter(({ places }) => places?.[0]?.repository?.id === repository.id)
  const leaves = yield* leavesOfSessions(
    db,
    ranThere.flatMap(({ sessionId }) => sessionId ?? []),
  )
  return leaves
    .filter(({ key, storedAt }) => key <= upgradedAtKey && repository.createdAt > 0 && storedAt > repository.createdAt)
    .flatMap(({ project = "" }) => (isOrigin(project) || isRooted(project) ? project : []))
})

/** Notes the repositories that these sessions ran in, joins the projects that prove to be one, and gives all names. */
export const learnPlaces = Effect.fnUntraced(function* (db: Namespace, sessions: ReadonlyArray<Placed>) {
  const sightings = sessions.flatMap(({ places = [] }) => places.filter(isSighting))
  const distinct = new Map(sightings.map((each) => [JSON.stringify([each.project, each.repository]), each]))
  let names = yield* allNames(db)
  if (distinct.size === 0) return names

  const { upgradedAtKey } = yield* settingsOf(db)
  const now = yield* Clock.currentTimeMillis
  for (const sighting of distinct.values()) {
    const earlier = upgradedAtKey > 0 ? yield* namesBeforeUpgrade(db, sessions, sighting, upgradedAtKey) : []
    const { names: news, joining } = nameUpdateOf(names, sighting, earlier, now)
    if (news.length + joining.length === 0) continue
    // Before it was a repository, or had an origin, its sessions were stored under its folder.
    const { main, worktree } = sighting.repository
    const folders = (yield* allProjects(db)).filter((project) => project === main || project === worktree)
    yield* saveNameUpdate(db, nameUpdateOf(names, sighting, [...earlier, ...folders], now))
    names = yield* allNames(db)
  }
  return names
})

export const PlaceInput = Schema.Struct({ ...Place.fields, project: Schema.String })

/** The name under which a place's sessions are stored. It writes only if it has not seen the place so before. */
export const projectAt = Effect.fnUntraced(function* (db: Namespace, place: Place & { readonly project: string }) {
  const known = yield* allNames(db)
  const isNews = isSighting(place) && nameUpdateOf(known, place, [], 0).names.length > 0
  const learn = exclusively(db, () => learnPlaces(db, [{ places: [place] }])).pipe(
    Effect.catchTag("SqlError", (error) =>
      db.reasonFor(error)._tag === "AccessDenied" ? Effect.succeed(known) : Effect.fail(error),
    ),
  )
  return projectOfPlace(isNews ? yield* learn : known, place) ?? place.project
})
