export type { Commands } from "./server/Commands.ts"
export type { Extras } from "./server/Extras.ts"
export { linkTo } from "./server/linkTo.ts"
export { serve } from "./server/serve.ts"
