import type * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import type * as Layer from "effect/Layer"

/** The handlers of one group of the API, and the services that they need. */
export type Handlers<Group extends string, R = never> = Layer.Layer<HttpApiGroup.Service<"viewer", Group>, never, R>
