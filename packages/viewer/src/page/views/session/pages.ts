// A long session is shown a page at a time. All of a page is in the document, so a jump lands, and the browser's find works.

/** How many turns a page has. */
export const PAGE_TURNS = 100

/** The first and last turn of the page that a turn is on. */
export const pageOf = (turn: number): { readonly from: number; readonly to: number } => {
  const from = turn - ((turn - 1) % PAGE_TURNS)
  return { from, to: from + PAGE_TURNS - 1 }
}
