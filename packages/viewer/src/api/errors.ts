// Each message says what to do, and the page shows it as it is.
import * as Schema from "effect/Schema"

const fields = { message: Schema.String }

/** The token is missing, or belongs to another run of the server. */
export class Unauthorized extends Schema.TaggedError<Unauthorized>()("Unauthorized", fields, { httpApiStatus: 401 }) {}

/** No one session, summary or agent has that id. */
export class NotFound extends Schema.TaggedError<NotFound>()("NotFound", fields, { httpApiStatus: 404 }) {}

/** A filter or a branch, as it was typed, cannot be used. */
export class BadInput extends Schema.TaggedError<BadInput>()("BadInput", fields, { httpApiStatus: 422 }) {}

/** The server was started outside a git repository. */
export class NoRepository extends Schema.TaggedError<NoRepository>()("NoRepository", fields, { httpApiStatus: 409 }) {}

/** The store or git failed. */
export class Unreadable extends Schema.TaggedError<Unreadable>()("Unreadable", fields, { httpApiStatus: 503 }) {}
