import type { VNode } from "preact"
import { visible } from "../lib/visible.ts"

/** A stored title, id or path. Its direction is its own, and cannot reorder the words around it. */
export const Name = ({ children }: { readonly children: string }): VNode => <bdi>{visible(children)}</bdi>
