/** Whether the side column stands beside the main one, as in layout.css. Above it, it starts out folded. */
export const isWide = (): boolean => matchMedia("(min-width: 56rem)").matches
