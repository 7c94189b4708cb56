import { closest } from 'fastest-levenshtein'

/** Nothing longer is a misspelt name, and the search takes time by the square of the length. */
export const LONGEST_NAME = 200

/** "; did you mean move_player?", to follow a message about a wrong name. Empty if there is nothing to suggest. */
export function suggestion(wrong: string, names: readonly string[]): string {
  return names.length === 0 || wrong.length > LONGEST_NAME
    ? ''
    : `; did you mean ${closest(wrong.toLowerCase(), names)}?`
}
