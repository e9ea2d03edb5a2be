import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { archive, chat, did, found, search, using, type NewStore } from "./support.ts"

const archiveEach = (texts: Record<string, string>) =>
  Effect.forEach(Object.entries(texts), ([id, text]) => archive(id, chat(text)), { concurrency: "unbounded" })

const find = (query: string, options?) => MemoryTree.use((memory) => memory.find(query, options))

export const literally = (newStore: NewStore) =>
  describe("search for what was written", () => {
    it.effect("an exact search finds what a scan of every turn finds", () =>
      Effect.gen(function* () {
        const texts = {
          error: `Error: ECONNREFUSED 10.0.3.12:5432\r\n  at "db\\pool.js" (100%_done!)`,
          other: "errors: econnrefused at 10.0.12.3, don't use C++ pools",
          russian: "Зелёный ЧАЙ, 北京开会 🚀",
          plain: "The role of the content is to be",
        }
        yield* archiveEach(texts)
        const pieces = Object.values(texts).flatMap((text) => {
          const characters = Array.from(text)
          return characters.flatMap((_, at) =>
            at % 3 === 0 ? characters.slice(at, at + 2 + ((at * 7) % 19)).join("") : [],
          )
        })
        for (const piece of [...pieces, "role", "user", "%", "_", "pool errors"].filter((piece) => piece.trim())) {
          const expected = Object.entries(texts).filter(([, text]) => text.toLowerCase().includes(piece.toLowerCase()))
          const ids = yield* found(piece.toUpperCase(), { exact: true })
          expect([piece, ids.toSorted()]).toEqual([piece, expected.map(([id]) => id)])
        }
        const [hit] = yield* search("5432\n  AT", { exact: true })
        expect(hit!.highlights.map((span) => hit!.passage.slice(...span))).toEqual(["5432\r\n  at"])
        expect(yield* found("econnrefused", { exact: true, excludeSession: "error" })).toEqual(["other"])
      }).pipe(using(newStore())),
    )

    it.effect("an exact search, a grep and a redaction take any text, however long", () =>
      Effect.gen(function* () {
        const memory = yield* MemoryTree
        const log = Array.from({ length: 3_000 }, (_, line) => `Ёж (${line}): ok`).join("\n")
        const texts = { log, odd: "a\0b\ud800 [^\\] \u{1F680}" }
        yield* archiveEach({ ...texts, nearly: `${log.slice(0, -1)}h` })
        for (const [id, text] of Object.entries(texts)) {
          expect(yield* found(text.toUpperCase(), { exact: true, limit: Infinity })).toEqual([id])
          expect(yield* memory.read(id, { grep: text })).toMatchObject({ turns: [{ number: 1 }] })
          expect(yield* memory.redact(text)).toMatchObject({ sessionIds: [id] })
        }
        expect(yield* memory.list({ limit: Infinity, file: log })).toEqual([])
        expect(yield* memory.list({ limit: Infinity })).toHaveLength(3)
      }).pipe(using(newStore())),
    )

    it.effect("the text as it is written comes first, however many sessions have its words", () =>
      Effect.gen(function* () {
        const filler = "Something else happened. ".repeat(40)
        yield* archiveEach({
          address: `${filler}It moved to 10.0.3.12.`,
          message: `${filler}Could not resolve host`,
          name: `${filler}Set maxRetries`,
          longer: "10.0.3.120 or 10.0.3.12.1",
          ...Object.fromEntries(
            Array.from({ length: 45 }, (_, index) => [
              `noise${index}`,
              "Ping 10.0.12.3, 3.12.10.0. The host could not be resolved: max retries",
            ]),
          ),
        })
        const cases = {
          "10.0.3.12": "address",
          "what is at 10.0.3.12?": "address",
          '"could not resolve host"': "message",
          maxRetries: "name",
        }
        for (const [query, id] of Object.entries(cases)) expect([query, (yield* found(query))[0]]).toEqual([query, id])
      }).pipe(using(newStore())),
    )

    it.effect("a commit is found by its hash at any length", () =>
      Effect.gen(function* () {
        const full = "4be1f09a7c3d52e8b6a0917f3c5d2e8a4b6c7d01"
        yield* archiveEach({
          full: `Reverted ${full}`,
          short: "Picked 4be1f09",
          other: "Picked 4be1f09bbb and a4be1f09",
        })
        yield* archive("made", chat("Commit it"), { footprint: did({ commits: ["4be1f09a"] }) })
        for (const query of [full, "4BE1F09A7C", "who made 4be1f09a7?"]) {
          expect((yield* found(query)).toSorted()).toEqual(["full", "made", "short"])
        }
      }).pipe(using(newStore())),
    )

    it.effect("files and commands find a session whose dialog never names them", () =>
      Effect.gen(function* () {
        yield* archiveEach({ talk: "We could stash the index in git, and push the operations test later" })
        const footprint = did({
          files: ["cli/git_operations_test.go"],
          commands: ["ls", "git stash push --keep-index", "launchctl list"],
        })
        yield* archive("did", chat("Tidy up"), { footprint })
        const cases = [
          ["git stash push --keep-index", "command", "git stash push --keep-index"],
          ["who edited git_operations_test.go?", "file", "cli/git_operations_test.go"],
          ["launchctl", "command", "launchctl list"],
        ]
        for (const [query, role, passage] of cases)
          expect((yield* search(query!))[0]).toMatchObject({ sessionId: "did", role, passage })
        expect([yield* found("unchct", { exact: true }), yield* found("launchctl", { project: "other" })]).toEqual([
          ["did"],
          [],
        ])
      }).pipe(using(newStore())),
    )

    it.effect("a word that nothing has is tried with one slip mended", () =>
      Effect.gen(function* () {
        yield* archiveEach({
          a: "The notarization timed out in getSessionLog",
          b: "Зелёный чайник, a form, v1234",
          c: "A farm",
        })
        for (const slip of ["notarizaton", "notariaztion", "notarrization", "noterization", "otarization"]) {
          expect(yield* find(`Why did ${slip} fail?`)).toMatchObject({
            corrected: "Why did notarization fail?",
            hits: [{ sessionId: "a" }],
          })
        }
        expect([(yield* find("getSesionLog")).corrected, (yield* find("чайинк")).corrected]).toEqual([
          "getSessionLog",
          "чайник",
        ])
        yield* archiveEach({ d: "A linear elephant", e: "It grows linearly", f: "The linter" })
        expect([(yield* find("linaer")).corrected, (yield* find("elep")).corrected]).toEqual(["linear", undefined])
        expect(yield* find("farm")).toEqual({ meaning: false, hits: [expect.objectContaining({ sessionId: "c" })] })
        for (const [query, options] of [
          ["noterizaton"],
          ["v1235"],
          ["firm"],
          ["notarizaton", { exact: true }],
          ["notarizaton", { excludeSession: "a" }],
        ] as const) {
          expect([query, yield* find(query, options)]).toEqual([query, { meaning: false, hits: [] }])
        }
      }).pipe(using(newStore())),
    )

    it.effect("a hit with little of the query says that it is weak", () =>
      Effect.gen(function* () {
        yield* archiveEach({ s: "The staging database listens behind the proxy" })
        expect((yield* search("staging proxy"))[0]).not.toHaveProperty("weak")
        expect(yield* search("sourdough recipe database")).toMatchObject([{ weak: true }])
      }).pipe(using(newStore())),
    )
  })
