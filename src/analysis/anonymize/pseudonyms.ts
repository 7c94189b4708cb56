import { createHash, randomBytes } from 'node:crypto'
import { isIP } from 'node:net'
import { endpoint, type Endpoint } from '../../model/address.ts'
import { memoised } from '../../support/memoised.ts'

const UUID = '[\\da-fA-F]{8}(?:-[\\da-fA-F]{4}){3}-[\\da-fA-F]{12}'
/** A UUID, with the version that follows it in a pack's id; a colour code; or a word. Text is Latin-1, a byte to a character. */
const PIECE = new RegExp(
  `(${UUID})(_\\d{1,4}\\.\\d{1,4}\\.\\d{1,4}$)?|(\xc2\xa7[\\da-v])|(?:[A-Za-z\\d]|(?!\xc2\xa7)[\x80-\xff])+|\xc2\xa7`,
  'g',
)
/** A text of more is a sentence, whose spaces and repeated words could be used to guess it. */
const WORDS_IN_NAME = 3
const LONGEST_NAME = 64
const REMEMBERED = 16_384
const NO_ADDRESS = /^(0\.0\.0\.0|255\.255\.255\.255|::|)$/
const [NEWLINE, ASTERISK, SLASH, LETTER_A, DIGIT_0] = Buffer.from('\n*/a0')

/**
 * Replacements of the same length, which depend on the original and on a random key that is never stored. So equal
 * values stay equal within a run, and no guess can be tested afterwards.
 */
export class Pseudonyms {
  private readonly key = randomBytes(32)
  /** The words of players' names, in lower case. They keep their pseudonyms inside sentences. */
  private readonly nameWords = new Set<string>()
  private readonly word = memoised(REMEMBERED, (word: string) => this.newWord(word))
  readonly address = memoised(REMEMBERED, (address: string) => this.newAddress(address))

  learnName(name: string): void {
    if (name.length > LONGEST_NAME || this.nameWords.size >= REMEMBERED) return
    for (const [word] of name.matchAll(PIECE)) this.nameWords.add(word.toLowerCase())
  }

  /** `text` has a character for each byte. Line ends, a command's slash and the asterisks of blanked credentials stay. */
  text(text: string): string {
    const pieces = text.length > LONGEST_NAME ? null : [...text.matchAll(PIECE)].filter(([, , , colour]) => !colour)
    if (pieces !== null && pieces.length <= WORDS_IN_NAME) return text.replace(PIECE, (...match) => this.piece(match))
    const letters = this.noise(`text ${text}`, text.length).map((byte, at) => {
      const original = text.charCodeAt(at)
      return original === NEWLINE || original === ASTERISK || (original === SLASH && at === 0)
        ? original
        : LETTER_A + (byte % 26)
    })
    const sentence = Buffer.from(letters)
    for (const match of text.matchAll(PIECE)) {
      const { 0: piece, 1: uuid, index } = match
      if (uuid === undefined && !this.nameWords.has(piece.toLowerCase())) continue
      if (text[index - 1] === ' ') sentence.write(' ', index - 1)
      sentence.write(this.piece(match) + (text[index + piece.length] === ' ' ? ' ' : ''), index, 'latin1')
    }
    return sentence.toString('latin1')
  }

  /** The nil UUID means "none", and stays. */
  uuid(uuid: string): string {
    if (/^[0-]*$/.test(uuid)) return uuid
    const hex = this.noise(`uuid ${uuid.toLowerCase()}`, 18).toString('hex')
    return uuid.replace(/[^-]/g, (_, at: number) => hex[at])
  }

  endpoint(original: Endpoint): Endpoint {
    return NO_ADDRESS.test(original.address) ? original : endpoint(this.address(original.address), original.port)
  }

  noise(original: string, length: number): Buffer {
    return createHash('shake256', { outputLength: length }).update(this.key).update(original, 'latin1').digest()
  }

  private piece([piece, uuid, version = '', colour]: readonly (string | undefined)[]): string {
    if (uuid !== undefined) return this.uuid(uuid) + version
    if (colour !== undefined || piece === undefined) return colour ?? ''
    const word = this.word(piece.replace(/[A-Z]/g, (letter) => letter.toLowerCase()))
    return word.replace(/./g, (letter, at: number) => (/[A-Z]/.test(piece[at]) ? letter.toUpperCase() : letter))
  }

  /** A number stays one. */
  private newWord(word: string, attempt: number = 0): string {
    const isNumber = /^\d+$/.test(word)
    const noise = this.noise(`word ${attempt} ${word}`, word.length)
    const characters = noise.map((byte) => (isNumber ? DIGIT_0 + 1 + (byte % 9) : LETTER_A + (byte % 26)))
    const pseudonym = Buffer.from(characters).toString('latin1')
    return pseudonym === word ? this.newWord(word, attempt + 1) : pseudonym
  }

  /** In 240.0.0.0/4 and 2001:db8::/32, which no real host has. */
  private newAddress(address: string): string {
    if (NO_ADDRESS.test(address)) return address
    const noise = this.noise(`address ${address}`, 4)
    if (isIP(address) === 6)
      return `2001:db8::${(noise.readUInt16BE(0) || 1).toString(16)}:${noise.readUInt16BE(2).toString(16)}`
    return [240 + (noise[0] % 15), ...noise.subarray(1)].join('.')
  }
}
