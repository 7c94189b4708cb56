import { closest } from 'fastest-levenshtein'

/** "1 byte", "3 bytes", "2 batches". */
export function count(amount: number, noun: string, plural: string = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`
}

/** The facts that hold, with commas between them. One that does not is false or empty. */
export function listed(...facts: readonly (string | false)[]): string {
  return facts.filter(Boolean).join(', ')
}

const LONGEST_QUOTE = 120

/** Text from a capture as a summary shows it: in quotes, and cut with a mark if it is long. */
export function quote(text: string, longest: number = LONGEST_QUOTE): string {
  return `"${cut(text, longest).replace(/["\\]/g, '\\$&')}"`
}

export function cut(text: string, longest: number): string {
  return text.length <= longest ? text : `${text.slice(0, longest).replace(/[\ud800-\udbff]$/, '')}…`
}

/** Nothing longer is a misspelt name, and the search takes time by the square of the length. */
export const LONGEST_NAME = 200

/** "; did you mean move_player?", to follow a message about a wrong name. Empty if there is nothing to suggest. */
export function suggestion(wrong: string, names: readonly string[]): string {
  return names.length === 0 || wrong.length > LONGEST_NAME
    ? ''
    : `; did you mean ${closest(wrong.toLowerCase(), names)}?`
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
}
