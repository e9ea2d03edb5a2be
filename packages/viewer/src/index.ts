export type { Commands } from "./server/Commands.ts"
export { linkTo } from "./server/linkTo.ts"
export { serve } from "./server/serve.ts"
