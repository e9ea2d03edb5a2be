export { check } from "./check.ts"
export { connect, disconnect } from "./connect.ts"
