// Names for the agents that `run --new` makes.

const FILLERS = new Set(
  "a an the and or of to in on at for from with by into please this that it is are be my our all".split(" "),
)
const WORDS = 3
const LENGTH = 24

/** "Cache the tax table" gives `cache-tax-table`. */
export const nameFromGoal = (goal: string): string => {
  const words =
    goal
      .slice(0, 500)
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []
  const telling = words.filter((word) => !FILLERS.has(word)).slice(0, WORDS)
  return Array.from(telling.join("-")).slice(0, LENGTH).join("").replace(/-$/, "") || "task"
}

/** It must be easy to type as an argument, and to read in a list. */
export const isTypable = (name: string): boolean => /^[\p{L}\p{N}_][^\p{C}]{0,63}$/u.test(name)
