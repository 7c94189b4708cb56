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
  type Word,
} from './commands.ts'
import type { KnownPasswords } from './known-passwords.ts'
import { ASKS_TO_TYPE, isDistinctive, namesPassword } from './words.ts'

/** A slash, or a character that players type for it by mistake. */
const COMMAND_MARK = /^\s*[/\\.!7?-]+ ?/
const WARNS = /\bnever\b|\bnot\b|n't\b|nunca|jamais|niemals|никогда|никому/
/** "Steve2010" is more often a player than a password. */
const NAME_AND_NUMBER = /^[\p{L}_]+\d+\W*$/u
const LONGEST_LINE = 256

/** `own` has the earlier passwords of the player who typed the line. It is null for a line from the server. */
export function secretInChat(line: string, evidence: CommandEvidence, own: KnownPasswords | null): Span[] {
  if (line.length > LONGEST_LINE) return []
  const mark = COMMAND_MARK.exec(line)?.[0] ?? ''
  if (own !== null && mark.trim() === '/') return secretArguments(line, evidence)
  // Most of a server's lines are sentences, and cannot be a command without its slash.
  if (own === null && mark === '' && line.indexOf(' ') !== line.lastIndexOf(' ')) return []
  const [command, ...words] = wordsOf(' '.repeat(mark.length) + line.slice(mark.length))
  const end = line.trimEnd().length
  const name = words.length > 0 && words.length <= 3 ? commandName(command.text) : ''
  if (mark === '' ? takesPassword(name) : mayTakePassword(name)) {
    // Without a command prefix, "login failed" is an ordinary sentence, unless the server has just asked for a
    // password.
    const isCommand =
      mark === '' ? evidence.prompts.length > 0 && isOneWord(words) : takesPassword(name) || isOneWord(words)
    const hasPassword = words.some(({ text }) => isDistinctive(text) || own?.has(text))
    if ((own !== null && isCommand) || hasPassword) return [{ start: words[0].start, end }]
  }
  return own !== null && isPassword(wordsOf(line), evidence, own) ? [{ start: line.search(/\S/), end }] : []
}

/** Whether a player's whole line is a password. */
function isPassword(words: readonly Word[], evidence: CommandEvidence, own: KnownPasswords): boolean {
  if (words.length > 0 && evidence.prompts.some(asksForPasswordInChat)) return true
  if (!isOneWord(words)) return false
  const [{ text }] = words
  if (own.has(text) || (evidence.looksLikePassword(text) && !NAME_AND_NUMBER.test(text))) return true
  return evidence.prompts.length > 0 && (isDistinctive(text) || /^\d{4,}$/.test(text))
}

function asksForPasswordInChat(prompt: string): boolean {
  const namesCommand = /(?<!\w)\/\p{L}/u.test(prompt)
  return namesPassword(prompt) && ASKS_TO_TYPE.test(prompt) && !WARNS.test(prompt) && !namesCommand
}
