// Loaded only for a model's or a tool's entry, so that no other command pays for the SDKs' formats.
export { toJson, toStored, unshownTypes } from "#core/rules"
