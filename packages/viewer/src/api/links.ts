// The page's address after `#`. The server makes the first link, and the page all others.

/** A view, the id that it shows, and its filters. */
export interface Link {
  /** Empty for the first page. */
  readonly view: string
  readonly id: string
  readonly params: URLSearchParams
}

/** A list repeats its name. Whatever is empty is left out. */
export type Params = Readonly<Record<string, string | number | ReadonlyArray<string> | undefined>>

/** The `#…` of a link. */
export const hashOf = ({ view, id, params }: Link): string => {
  // An id may hold half of a surrogate pair, which cannot be encoded.
  const path = id === "" ? view : `${view}/${encodeURIComponent(id.replace(/\p{Surrogate}/gu, "\ufffd"))}`
  const query = params.toString()
  return query === "" ? `#/${path}` : `#/${path}?${query}`
}

const decoded = (text: string): string => {
  try {
    return decodeURIComponent(text)
  } catch {
    // Someone typed a `%` as it is.
    return text
  }
}

/** Reads any `#…`. A slash in an id need not be encoded. */
export const linkOf = (hash: string): Link => {
  const [, view = "", id = "", query = ""] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(hash) ?? []
  return { view, id: decoded(id), params: new URLSearchParams(query) }
}

/** The same link, with some of its filters changed. */
export const withParams = (link: Link, changes: Params): Link => {
  const params = new URLSearchParams(link.params)
  for (const [name, values] of Object.entries(changes)) {
    params.delete(name)
    for (const value of [values ?? []].flat()) if (value !== "") params.append(name, String(value))
  }
  return { ...link, params }
}

/** The `#…` of a view. */
export const hrefTo = (view: string, id = "", params: Params = {}): string =>
  hashOf(withParams({ view, id, params: new URLSearchParams() }, params))
