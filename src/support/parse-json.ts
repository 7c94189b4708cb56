/** Returns null for text that is not JSON. Collecting the error's stack would cost several times as much as the attempt. */
export function parseJson<Parsed>(text: string): Parsed | null {
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = 0
  try {
    return JSON.parse(text)
  } catch {
    return null
  } finally {
    Error.stackTraceLimit = stackTraceLimit
  }
}
