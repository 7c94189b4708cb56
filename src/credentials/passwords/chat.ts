// Which chat lines are passwords.
import type { Span } from '../../model/record.ts'
import {
  commandName,
  isOneWord,
  mayTakePassword,
  secretArguments,
  takesPassword,
  wordsOf,
  type CommandEvidence,
} from './commands.ts'
import type { KnownPasswords } from './known-passwords.ts'
import { ASKS_TO_TYPE, isDistinctive, namesPassword } from './words.ts'

/** A slash, or a key that is hit in its place. */
const COMMAND_MARK = /^\s*[/\\.!7?-]+ ?/
const WARNS = /\bnever\b|\bnot\b|n't\b|nunca|jamais|niemals|никогда|никому/
/** "Steve2010" is more often a player than a password. */
const NAME_AND_NUMBER = /^[\p{L}_]+\d+\W*$/u
const LONGEST_LINE = 256

/** `own` has the earlier passwords of the player who typed the line. It is null for a line from the server. */
export function secretInChat(line: string, evidence: CommandEvidence, own: KnownPasswords | null): Span[] {
  if (line.length > LONGEST_LINE) return []
  const mark = COMMAND_MARK.exec(line)?.[0] ?? ''
  if (own === null && mark === '' && line.indexOf(' ') !== line.lastIndexOf(' ')) return []
  if (own !== null && mark.trim() === '/') return secretArguments(line, evidence)
  const words = wordsOf(' '.repeat(mark.length) + line.slice(mark.length))
  if (words.length === 0) return []
  const end = line.trimEnd().length
  const [first, ...rest] = words
  const name = rest.length > 0 && rest.length <= 3 ? commandName(first.text) : ''
  if (mark === '' ? takesPassword(name) : mayTakePassword(name)) {
    // "login failed" is a sentence, unless the server has just asked for a password.
    const isExpected =
      own !== null &&
      (mark !== '' ? takesPassword(name) || isOneWord(rest) : evidence.prompts.length > 0 && isOneWord(rest))
    if (isExpected || rest.some(({ text }) => isDistinctive(text) || own?.has(text)))
      return [{ start: rest[0].start, end }]
  }
  if (own === null) return []
  const whole = line.trim()
  const [word] = whole.split(' ')
  const isAsked = evidence.prompts.some(
    (prompt) =>
      namesPassword(prompt) && ASKS_TO_TYPE.test(prompt) && !WARNS.test(prompt) && !/(?<!\w)\/\p{L}/u.test(prompt),
  )
  const isSecret =
    isAsked ||
    (isOneWord(wordsOf(whole)) &&
      (own.has(word) ||
        (evidence.looksLikePassword(word) && !NAME_AND_NUMBER.test(word)) ||
        (evidence.prompts.length > 0 && (isDistinctive(word) || /^\d{4,}$/.test(word)))))
  return isSecret ? [{ start: line.indexOf(whole), end }] : []
}
