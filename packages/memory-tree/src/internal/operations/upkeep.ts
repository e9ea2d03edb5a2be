// What `onDemand.ts` loads.
export { makeAppend } from "./append.ts"
export { check } from "./check.ts"
export { exportAll } from "./export.ts"
export { eraseNamespace, forget, forgetProject, importTombstone, unforget } from "./forget.ts"
export { redact } from "./redact.ts"
export { seal } from "./seal.ts"
export { deleteVectors } from "./vectors.ts"
