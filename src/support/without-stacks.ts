/** For a call that bad input makes throw. Collecting an error's stack costs several times as much as the attempt. */
export function withoutStacks<Result>(attempt: () => Result): Result {
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = 0
  try {
    return attempt()
  } finally {
    Error.stackTraceLimit = stackTraceLimit
  }
}
