// Loaded only for a model's or a tool's entry, so that no other command pays for the SDKs' formats.
export { toJson } from "#core/prompts/values"
export { toStored, unshownTypes } from "#core/prompts/toStored"
