/** The facts that hold, with commas between them. One that does not is false or empty. */
export function listed(...facts: readonly (string | false)[]): string {
  return facts.filter(Boolean).join(', ')
}
