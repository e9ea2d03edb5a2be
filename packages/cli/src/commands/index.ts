import type { CommandGroups } from "../loaders.ts"

/** Every command, by job, in the order of `--help`: the everyday ones first. */
export const allCommands: CommandGroups = {
  "Your conversations": {
    setup: () => import("./integrations/setup.ts"),
    sync: () => import("./integrations/sync.ts"),
    search: () => import("./memory/search.ts"),
    why: () => import("./memory/why.ts"),
    list: () => import("./memory/list.ts"),
    show: () => import("./memory/show.ts"),
    resume: () => import("./memory/resume.ts"),
    view: () => import("./integrations/view.ts"),
  },
  "Your agents": {
    run: () => import("./agents/run.ts"),
    agents: () => import("./agents/agents.ts"),
    logs: () => import("./agents/logs.ts"),
    diff: () => import("./agents/diff.ts"),
    transfer: () => import("./agents/transfer.ts"),
    update: () => import("./agents/update.ts"),
    retire: () => import("./agents/retire.ts"),
  },
  "Keeping things out of the memory": {
    forget: () => import("./memory/forget.ts"),
    redact: () => import("./memory/redact.ts"),
    exclude: () => import("./memory/exclude.ts"),
  },
  "Importing and exporting": {
    archive: () => import("./transcripts/archive.ts"),
    clean: () => import("./transcripts/clean.ts"),
    export: () => import("./memory/export.ts"),
  },
  "Looking after the memory": {
    stats: () => import("./memory/stats.ts"),
    embed: () => import("./memory/embed.ts"),
    tree: () => import("./memory/tree.ts"),
    seal: () => import("./memory/seal.ts"),
    check: () => import("./memory/check.ts"),
  },
  "For coding agents to call": {
    mcp: () => import("./integrations/mcp.ts"),
    hook: () => import("./integrations/hook.ts"),
    brief: () => import("./memory/brief.ts"),
  },
  "Agents, step by step": {
    start: () => import("./agents/start.ts"),
    fork: () => import("./agents/fork.ts"),
    append: () => import("./agents/append.ts"),
    context: () => import("./agents/context.ts"),
    compact: () => import("./agents/compact.ts"),
    checkout: () => import("./agents/checkout.ts"),
    prune: () => import("./agents/prune.ts"),
    audit: () => import("./agents/audit.ts"),
  },
}
