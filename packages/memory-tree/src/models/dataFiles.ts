// A large model keeps its weights beside the ONNX file, in files such as model.onnx_data that only the ONNX file names.

/** In protobuf: the key `location`, and the tag of its value. The value's length and its text follow. */
const LOCATION = Buffer.from("\x0a\x08location\x12")

/** The files that an ONNX model refers to, by their paths from its folder. */
export const dataFilesOf = (onnx: Buffer): ReadonlyArray<string> => {
  const paths = new Set<string>()
  for (let at = onnx.indexOf(LOCATION); at >= 0; at = onnx.indexOf(LOCATION, at + 1)) {
    const start = at + LOCATION.length + 1
    paths.add(onnx.toString("utf8", start, start + (onnx[start - 1] ?? 0)))
  }
  return [...paths]
}
