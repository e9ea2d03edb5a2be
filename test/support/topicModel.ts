// The samples of memory format 2 hold this model's vectors, so it must not change.
const topics = [/heron|bird/, /oak|tree/, /violin/, /loaf/, /Glaciers/, /savings/, /goalkeeper/, /^/]

/** The `data` of an embeddings endpoint's answer. Each topic is one dimension, and a text has the first that it names. */
export const embedByTopic = (texts: Array<string>) =>
  texts.map((text, index) => {
    const topic = topics.find((one) => one.test(text))
    return { index, embedding: topics.map((one) => Number(one === topic)) }
  })
