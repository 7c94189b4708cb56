import { ABSENT } from '../../model/fields.ts'
import type { LayerRecord, HiddenText } from '../../model/record.ts'
import { distance } from 'fastest-levenshtein'
import { commandName, isOneWord, takesPassword, wordsOf } from './commands.ts'
import { KnownPasswords } from './known-passwords.ts'
import { repeatsIn } from './typed-passwords.ts'

const REMEMBERED_PASSWORDS = 256

/** Finds passwords in packets that came before the word was known to be one. Only a written file can be given that. */
export class LatePasswords {
  private readonly known = new KnownPasswords(REMEMBERED_PASSWORDS)
  /** Each password, after the number of the connection that typed it. */
  private readonly typed = new Set<string>()

  get isEmpty(): boolean {
    return this.known.isEmpty
  }

  /** Call it with every game packet of the run. */
  learn(record: LayerRecord): void {
    if (record.passwords.length === 0 || record.side?.direction === 's2c') return
    const player = record.side?.connection.player?.toLowerCase()
    for (const { row, spans } of record.passwords) {
      const text =
        row === ABSENT ? record.bytes.toString('latin1', record.bytesRead()) : String(record.unmasked()?.value(row))
      for (const { start, end } of spans) {
        const password = Buffer.from(text.slice(start, end), row === ABSENT ? 'latin1' : 'utf8').toString()
        this.known.add(password, false, (word) => word.toLowerCase() === player)
        for (const word of wordsOf(password)) {
          if (this.typed.size < REMEMBERED_PASSWORDS) this.typed.add(`${record.side?.connection.number} ${word.text}`)
        }
      }
    }
  }

  /** Call it after the run, with the packets in their order. */
  findIn(record: LayerRecord): HiddenText[] {
    if (!this.known.mayBeIn(record.bytes, true)) return []
    const fields = record.side?.direction === 's2c' ? null : record.unmasked()
    const row = Math.max(fields?.child('message') ?? ABSENT, fields?.child('command') ?? ABSENT)
    const found = row === ABSENT ? [] : this.asTyped(record, row, String(fields?.value(row)))
    return [...found, ...repeatsIn(record, this.known)]
  }

  /** The player's password alone on a chat line, or after a mistyped command. That holds for an ordinary word too. */
  private asTyped({ side, type }: LayerRecord, row: number, line: string): HiddenText[] {
    const words = wordsOf(line)
    const name = commandName(words[0]?.text ?? '')
    const hasCommand = takesPassword(name) || ['login', 'register'].some((command) => distance(command, name) <= 2)
    const typed = hasCommand && words.length > 1 ? words.slice(1) : type.name === 'text' ? words : []
    if (!isOneWord(typed) || !this.typed.has(`${side?.connection.number} ${typed[0].text}`)) return []
    if (type.name === 'text') this.known.add(line.trim(), true)
    return [{ row, spans: typed.map(({ start, end }) => ({ start, end })) }]
  }
}
