// The operations that write, verify or export are half of the memory's code, and all of redaction's. They are loaded at
// their first use, so that a process which only reads starts sooner.
export { makeAppend } from "./append.ts"
export { check } from "./check.ts"
export { exclude, keepFootprints, unexclude } from "./exclude.ts"
export { exportAll } from "./export.ts"
export {
  eraseNamespace,
  forget,
  forgetProject,
  ForgetProjectInput,
  importTombstone,
  TombstoneInput,
  unforget,
} from "./forget.ts"
export { redact, revealed, Secret } from "./redact.ts"
export { seal, SealInput } from "./seal.ts"
export { deleteVectors } from "./vectors.ts"
