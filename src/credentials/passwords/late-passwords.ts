import { ABSENT } from '../../model/field.ts'
import type { LayerRecord, HiddenText } from '../../model/record.ts'
import { distance } from 'fastest-levenshtein'
import { RecentTable } from '../../support/recent-table.ts'
import { partOf, textsOf } from '../packet-texts.ts'
import { commandName, isOneWord, takesPassword, wordsOf } from './commands.ts'
import { KnownPasswords } from './known-passwords.ts'

const REMEMBERED_PASSWORDS = 256

/** Finds passwords in packets that came before the word was known to be one. Only a written file can be corrected. */
export class LatePasswords {
  private readonly known = new KnownPasswords(REMEMBERED_PASSWORDS)
  /** Each password, prefixed with the number of the connection that typed it. */
  private readonly typed = new RecentTable<string, true>()

  get isEmpty(): boolean {
    return this.known.isEmpty
  }

  /** Call it with every game packet of the run. */
  learn(record: LayerRecord): void {
    if (record.passwords.length === 0 || record.side?.direction === 's2c') return
    const player = record.side?.connection.player?.toLowerCase()
    const spans = new Map(record.passwords.map(({ row, spans }) => [row, spans]))
    for (const password of textsOf(record).flatMap(
      (text) => spans.get(text.row)?.map((span) => partOf(text, span)) ?? [],
    )) {
      this.known.add(password, false, (word) => word.toLowerCase() === player)
      for (const { text } of wordsOf(password)) this.typed.set(`${record.side?.connection.number} ${text}`, true)
    }
    this.typed.trim(REMEMBERED_PASSWORDS)
  }

  /** Call it after the run, with the packets in their order. */
  findIn(record: LayerRecord): HiddenText[] {
    if (!this.known.mayBeIn(record.bytes, true)) return []
    const fields = record.side?.direction === 's2c' ? null : record.unmasked()
    const row = Math.max(fields?.child('message') ?? ABSENT, fields?.child('command') ?? ABSENT)
    const found = row === ABSENT ? [] : this.asTyped(record, row, String(fields?.value(row)))
    return [...found, ...this.known.repeatsIn(record)]
  }

  /** Finds the player's password alone on a chat line or after a mistyped command, even if it is an ordinary word. */
  private asTyped({ side, type }: LayerRecord, row: number, line: string): HiddenText[] {
    const words = wordsOf(line)
    const name = commandName(words[0]?.text ?? '')
    const hasCommand = takesPassword(name) || ['login', 'register'].some((command) => distance(command, name) <= 2)
    const typed = hasCommand && words.length > 1 ? words.slice(1) : type.name === 'text' ? words : []
    if (!isOneWord(typed) || !this.typed.get(`${side?.connection.number} ${typed[0].text}`)) return []
    if (type.name === 'text') this.known.add(line.trim(), true)
    return [{ row, spans: typed.map(({ start, end }) => ({ start, end })) }]
  }
}
