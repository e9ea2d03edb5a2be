import type { DialogOptions } from "forkleaf/core"
import { isKeeper } from "#core/dialog"
import { ancestorsOf } from "#core/family/agentId"
import type { Dispatch } from "../../repo/commitMessages.ts"

/** Whether an agent is a child that was rightly born with its parent's dialog. */
export const isKeeperChild = ({ id, dialog, role, isProcedure = false }: Dispatch, options: DialogOptions): boolean =>
  ancestorsOf(id).length > 0 && (dialog === undefined ? isProcedure || isKeeper(role, options) : dialog === "kept")
