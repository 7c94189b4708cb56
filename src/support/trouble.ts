/** A bad file, flag or filter. Its message is one line that names the cause, and is shown to the user as it is. */
export class Trouble extends Error {
  override readonly name = 'Trouble'

  /** `lines` are shown under the message, such as a filter and a caret. */
  constructor(
    message: string,
    readonly lines: readonly string[] = [],
  ) {
    super(message)
  }
}
