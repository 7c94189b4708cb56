import { parseObject } from '../../model/jwt.ts'
import { ABSENT } from '../../model/field.ts'
import type { HiddenText, LayerRecord, Span } from '../../model/record.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { unicodeEscape } from '../../support/text.ts'
import { hiddenIn, textsOf } from '../packet-texts.ts'
import { commandName, mayTakePassword, takesPassword } from './commands.ts'
import { before, nameBefore } from './quoted.ts'
import { isDistinctive, isMissingValue, namesSecret, plainText } from './words.ts'

interface KnownPassword {
  readonly text: string
  readonly isDistinctive: boolean
  /** It was typed as a chat line, which the server may pass on to every player. */
  readonly wasChat: boolean
}

const SHORTEST_PASSWORD = 3
const LONGEST_PASSWORD = 256
/** A distinctive password of this length is masked also inside a longer word. */
const UNMISTAKABLE_LENGTH = 8
/** An ordinary word that occurs this often in one text is not treated as a password. */
const MOST_OCCURRENCES = 16
/** A word starts after anything but a letter or digit, and after a colour code or a JSON escape. */
const BEFORE_WORD = /(?:^|[^a-z\d]|(?:§|\\u00a7|\\).|\\u[\da-f]{4})$/i
const LONGEST_CODE = '\\u00a7c'.length

/**
 * Remembers the latest passwords, and finds them in later texts. A password that is also an ordinary word is masked only
 * where a password is expected. Elsewhere the mask would hide the server's words, and readers could guess the word.
 */
export class KnownPasswords {
  private readonly table = new RecentTable<string, KnownPassword>()
  private list: readonly KnownPassword[] = []

  constructor(private readonly most: number) {}

  get isEmpty(): boolean {
    return this.list.length === 0
  }

  has(text: string): boolean {
    return this.table.get(text) !== undefined
  }

  /** A text may repeat all that was typed or one word of it, inside JSON or outside. */
  add(typed: string, wasChat: boolean = false, isPublic: (word: string) => boolean = () => false): void {
    if (typed.length > LONGEST_PASSWORD) return
    const unescaped = typed.includes('\\') ? String(parseObject(`{"text":"${typed}"}`)?.text ?? '') : typed
    for (const word of [typed, unescaped, ...typed.split(/\s+/).map((word) => word.replace(/^"(.+)"$/, '$1'))]) {
      for (const text of [word, ...inJson(word)]) {
        if (text.length < SHORTEST_PASSWORD || /^\*+$|\[masked\]/.test(text) || isMissingValue(text)) continue
        this.table.set(text, {
          text,
          isDistinctive: isDistinctive(text) && !isPublic(text),
          wasChat: (wasChat && word === typed) || this.table.get(text)?.wasChat === true,
        })
      }
    }
    this.table.trim(this.most)
    this.list = this.table.values()
  }

  /** A quick test of a packet's bytes, which needs no decoding. */
  mayBeIn(bytes: Buffer, withOrdinaryWords: boolean = false): boolean {
    return this.list.some(({ text, isDistinctive }) => (isDistinctive || withOrdinaryWords) && bytes.includes(text))
  }

  repeatsIn(packet: LayerRecord): HiddenText[] {
    return hiddenIn(textsOf(packet), ({ row, text }) => this.findIn(text, row === ABSENT))
  }

  /** With `isLatin1`, each character of the text is a byte. `isReply` says that the text answers a command with a password. */
  findIn(text: string, isLatin1: boolean = false, isReply: boolean = false): Span[] {
    const spans: Span[] = []
    for (const password of this.list) {
      const word = isLatin1 ? Buffer.from(password.text).toString('latin1') : password.text
      let left = password.isDistinctive ? Infinity : MOST_OCCURRENCES
      for (
        let start = text.indexOf(word);
        start !== -1 && left-- > 0;
        start = text.indexOf(word, start + word.length)
      ) {
        const end = start + word.length
        if (!isRepeated(password, text, start, end, isReply)) continue
        // Adjacent occurrences become one span, so a text that only repeats the password is not slow.
        const last = spans.at(-1)
        if (last?.end === start) spans[spans.length - 1] = { start: last.start, end }
        else spans.push({ start, end })
      }
    }
    return spans
  }
}

/** The word inside a JSON string, as JavaScript, PHP and Go write it. */
function inJson(word: string): string[] {
  const plain = JSON.stringify(word).slice(1, -1)
  return [plain, plain.replace(/[^ -~]/g, unicodeEscape).replaceAll('/', '\\/'), plain.replace(/[<>&]/g, unicodeEscape)]
}

function isRepeated(password: KnownPassword, text: string, start: number, end: number, isReply: boolean): boolean {
  if (password.isDistinctive && end - start >= UNMISTAKABLE_LENGTH) return true
  const startsWord = BEFORE_WORD.test(text.slice(Math.max(0, start - LONGEST_CODE), start))
  if (!startsWord || /[a-z\d]/i.test(text[end] ?? '')) return false
  if (password.isDistinctive) return true
  const lead = plainText(before(text, start))
  if (password.wasChat && /(?:^|[>:»\]]\s*)$/.test(lead) && /^(?:§.|\s)*$/.test(text.slice(end, end + 16))) return true
  const rest = text.slice(end, end + 64)
  const [, slash, command] = /(\/)?([^\s/]+) (?:>>|(?<=\/\S+ )\S+ )?$/.exec(lead) ?? []
  if (
    command !== undefined &&
    (slash ? mayTakePassword(commandName(command)) : /command: \S+ $/.test(lead) && takesPassword(command))
  ) {
    return /^(?:$|["'§.<]| \S+$)/.test(rest)
  }
  if (isReply && /(?:^|["'>])$/.test(lead) && /^(?:$|["'<])/.test(rest)) return true
  return namesSecret(nameBefore(lead)) || nameBefore(lead).endsWith('"default')
}
