import type { Dialog } from "../../8-dialog/Dialog.ts"
import { activeBranch, type TreeNode } from "../shared/branch.ts"

/** The entries of a log that each name their parent. The dialog is the path from the last one back to the first. */
export class Entries {
  private readonly nodes = new Map<unknown, TreeNode>()
  /** The entry that each turn came from. */
  private readonly turnEntries: Array<TreeNode | undefined> = []
  private lastId: unknown

  /** Notes an entry that has just been read into the dialog. */
  add(id: unknown, parentId: unknown, dialog: Dialog): void {
    const key = id ?? Symbol()
    // An entry whose parent is lost, or was never written, follows the one before it. Only null starts afresh.
    const parent = parentId === null || this.nodes.has(parentId) ? parentId : this.lastId
    if (!this.nodes.has(key)) this.nodes.set(key, { parent, time: undefined })
    this.lastId = key
    while (this.turnEntries.length < dialog.turns.length) this.turnEntries.push(this.nodes.get(key))
  }

  /** Takes back the turns that are not on the path. */
  dropAbandoned(dialog: Dialog): void {
    const path = new Set<TreeNode | undefined>(activeBranch(this.nodes, this.lastId))
    dialog.keepOnly((_, place) => path.has(this.turnEntries[place]), "rewound")
  }
}
