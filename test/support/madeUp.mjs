// A made-up memory, for the browser tests and the README's screenshot.

const LAST_DAY = Date.parse("2025-06-12T14:20:00Z")
const HOUR = 60 * 60 * 1000

const turnsAt = (end, ...contents) =>
  contents.map((content, index) => ({
    role: index % 2 === 0 ? "user" : "assistant",
    content,
    timestamp: new Date(end - (contents.length - 1 - index) * 120_000).toISOString(),
  }))

const taxCache = {
  sessionId: "3f2a9c1e-77b0-4c55-9d1a-0b6e2f8a4d10",
  title: "Why we dropped the tax cache",
  project: "/work/shop",
  source: "claude-code",
  footprint: {
    files: ["src/tax.ts", "src/checkout.ts", "test/tax.test.ts"],
    commands: ["npm test -- tax", "git commit -am 'Read tax rates once an order'"],
    commits: ["4be1f09"],
    branch: "fresh-rates",
    cwd: "/work/shop",
  },
  turns: turnsAt(
    LAST_DAY,
    "Some orders got last quarter's VAT after the rates changed. Can you find out why?",
    "The **tax cache** never expires, so each worker keeps the rates that it saw when it started:\n\n```ts\nconst cache = new Map<string, Rate>()\n\nexport const rateFor = (country: string) =>\n  cache.get(country) ?? loadRate(country) // nothing ever clears it\n```",
    "How much time does the cache save?",
    "Very little, since `rates` has an index on `country`:\n\n| Checkout | Median | Slowest |\n| --- | --- | --- |\n| With the cache | 41 ms | 118 ms |\n| Without it | 42 ms | 121 ms |",
    "Then drop it, and read the rates once an order.",
    "Done. A new test changes a rate between two orders.",
    "Which orders need a refund?",
    "Those from 1 to 3 April. The list is in `refunds.csv`.",
    "Add a line to the changelog, and commit.",
    "Committed as `4be1f09`.",
  ),
}

const subAgent = {
  sessionId: `${taxCache.sessionId}/a1`,
  parentSessionId: taxCache.sessionId,
  title: "Time the checkout",
  project: "/work/shop",
  source: "claude-code",
  turns: turnsAt(LAST_DAY - HOUR, "Time the checkout, both ways.", "The median moves by 1 ms."),
}

const VERBS = ["Speed up", "Test", "Simplify", "Document", "Translate", "Log errors in"]
const THINGS = [
  "the basket",
  "the invoices",
  "the sitemap",
  "the feed",
  "the sign-in form",
  "image resizing",
  "the mailer",
]

const ordinary = (number) => {
  const title = `${VERBS[number % VERBS.length]} ${THINGS[number % THINGS.length]}`
  return {
    sessionId: `session-${number}`,
    title,
    project: number % 3 === 0 ? "/work/blog" : "/work/shop",
    source: number % 4 === 0 ? "codex" : "claude-code",
    turns: turnsAt(LAST_DAY - (number + 1) * 30 * HOUR, `${title}, please.`, `That is change ${number}.`),
  }
}

/** One session in full, its sub-agent, and 60 short ones of two projects and two apps. */
export const madeUpSessions = [taxCache, subAgent, ...Array.from({ length: 60 }, (_, number) => ordinary(number))]
