// A module of its own, so that only `context --format` loads the SDKs' formats.
export { contextToMessages } from "forkleaf/core"
