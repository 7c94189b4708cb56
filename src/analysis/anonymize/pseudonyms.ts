import { createHash, randomBytes } from 'node:crypto'
import { isIP } from 'node:net'
import { endpoint, type Endpoint } from '../../model/address.ts'
import { memoised } from '../../support/memoised.ts'
import { HOST_OR_ID, VANILLA_IDENTIFIER } from './allowed.ts'

const LONGEST_NAME = 64
const UUID = '[\\da-fA-F]{8}(?:-[\\da-fA-F]{4}){3}-[\\da-fA-F]{12}'
const WORD = `(?:[A-Za-z\\d]|(?!\xc2\xa7)[\x80-\xff]){1,${LONGEST_NAME}}`
/** Matches a UUID (with the version that follows it in a pack's id), a colour code, or a word. */
const PIECE = new RegExp(`(${UUID})(_\\d{1,4}\\.\\d{1,4}\\.\\d{1,4}$)?|(\xc2\xa7[\\da-v])|${WORD}|\xc2\xa7`, 'g')
/** A text with more words is a sentence, which could be guessed from its spaces and repeated words. */
const MOST_WORDS_IN_NAME = 3
/** Punctuation that names, hosts and paths do not have. */
const UNUSUAL_MARK = /[^\w .:/*\x80-\xff-]/
/** A shorter name is replaced only as a whole word, since many identifiers contain it by chance. */
const SHORTEST_EMBEDDED_NAME = 5
/** Eight characters in a row make this many fragments of four. */
const FRAGMENTS_OF_CUT_NAME = 5
const LOWER_CASE_BIT = 0x20
const CACHE_SIZE = 16_384
const UNSPECIFIED_ADDRESS = /^(0\.0\.0\.0|255\.255\.255\.255|::|)$/
const [NEWLINE, ASTERISK, SLASH, LETTER_A, DIGIT_0] = Buffer.from('\n*/a0')

/**
 * Makes replacements of the same length, which depend on the original and on a random key that is never stored. Equal
 * values therefore stay equal within a run, and no guess can be tested afterwards. All text is Latin-1, with one
 * character for each byte.
 */
export class Pseudonyms {
  private readonly key = randomBytes(32)
  /** The words of players' names, in lower case. */
  private readonly nameWords = new Set<string>()
  private readonly nameFragments = new Set<string>()
  /** Every four bytes in a row of a player's name, as one number. */
  private readonly nameRuns = new Set<number>()
  /** The longer name words and the servers' host names, by their first characters. */
  private readonly embeddedNames = new Map<string, string[]>()
  /** The `minecraft:` identifiers that the server's registries declare. */
  private readonly declaredIdentifiers = new Set<string>()
  private readonly lowerCaseWord = memoised(CACHE_SIZE, (word: string) => this.newWord(word))
  /** Recipes name the same few items thousands of times. The cache starts afresh when a name is learnt. */
  private withoutNames = this.cacheWithoutNames()
  readonly address = memoised(CACHE_SIZE, (address: string) => this.newAddress(address))
  readonly endpoint = memoised(CACHE_SIZE, (real: Endpoint) =>
    UNSPECIFIED_ADDRESS.test(real.address) ? real : endpoint(this.address(real.address), real.port),
  )

  learnName(name: string): void {
    if (name.length > LONGEST_NAME) return
    for (const run of fragmentsOf(name)) {
      if (this.nameRuns.size < CACHE_SIZE && /^[^\0- ]+$/.test(run))
        this.nameRuns.add(Buffer.from(run, 'latin1').readInt32BE())
    }
    for (const [word, , , colour] of name.matchAll(PIECE)) if (!colour) this.learnWord(word.toLowerCase())
  }

  learnHost(address: string): void {
    if (address.length <= LONGEST_NAME) this.learnWord(address.replace(/:\d+$/, '').toLowerCase())
  }

  /** Gives a short text a pseudonym for each word, and treats any other text as a sentence. */
  text(text: string): string {
    if (text.length > LONGEST_NAME || UNUSUAL_MARK.test(text)) return this.sentence(text)
    const words = [...text.matchAll(PIECE)].filter(([, , , colour]) => !colour)
    return words.length > MOST_WORDS_IN_NAME ? this.sentence(text) : this.wordByWord(text)
  }

  /**
   * Replaces words, spaces and punctuation alike with letters. Known names and UUIDs get their usual pseudonyms.
   * Line ends, a command's slash and the asterisks of blanked credentials stay.
   */
  sentence(text: string): string {
    const letters = this.noise(`text ${text}`, text.length)
    for (let at = 0; at < text.length; at++) {
      const original = text.charCodeAt(at)
      const isBlank = original === ASTERISK && (text[at - 1] === '*' || text[at + 1] === '*')
      const stays = original === NEWLINE || isBlank || (original === SLASH && at === 0)
      letters[at] = stays ? original : LETTER_A + (letters[at] % 26)
    }
    // A capital letter in a command's name is a problem, so the replacement must have one too.
    if (/[A-Z]/.test(text) && letters[0] >= LETTER_A) letters[0] &= ~LOWER_CASE_BIT
    for (const match of text.matchAll(PIECE)) {
      const { 0: piece, 1: uuid, index } = match
      if (uuid === undefined && !this.nameWords.has(piece.toLowerCase())) continue
      if (text[index - 1] === ' ') letters.write(' ', index - 1)
      letters.write(this.piece(match) + (text[index + piece.length] === ' ' ? ' ' : ''), index, 'latin1')
    }
    return letters.toString('latin1')
  }

  /**
   * Keeps the ASCII name of a block, sound or the like, apart from the players' names in it. An identifier with a host,
   * URL, UUID or account id is replaced whole. `isDeclaration` says that a registry declares the identifier.
   */
  identifier(text: string, isDeclaration: boolean = false): string {
    // A player called Shield must not rename `minecraft:shield`, which would break the items and reveal the name.
    if (this.declaredIdentifiers.has(text)) return text
    if (HOST_OR_ID.test(text)) return this.wordByWord(text)
    if (isDeclaration && VANILLA_IDENTIFIER.test(text)) {
      if (this.declaredIdentifiers.size < CACHE_SIZE) this.declaredIdentifiers.add(text)
      return text
    }
    return this.withoutNames(text)
  }

  private cacheWithoutNames(): (text: string) => string {
    return memoised(CACHE_SIZE, (text: string) => this.newWithoutNames(text))
  }

  private newWithoutNames(text: string): string {
    const lowerCase = text.toLowerCase()
    let result = text.replace(/[A-Za-z\d]{3,}/g, (word) =>
      this.nameWords.has(word.toLowerCase()) ? this.word(word) : word,
    )
    for (let at = 0; at + SHORTEST_EMBEDDED_NAME <= text.length; at++) {
      for (const name of this.embeddedNames.get(lowerCase.slice(at, at + SHORTEST_EMBEDDED_NAME)) ?? []) {
        if (!lowerCase.startsWith(name, at)) continue
        const end = at + name.length
        result = result.slice(0, at) + this.wordByWord(text.slice(at, end)) + result.slice(end)
      }
    }
    if (VANILLA_IDENTIFIER.test(text)) return result
    return result.replace(/[A-Za-z\d]{4,}/g, (word) => (this.hasCutName(word) ? this.word(word) : word))
  }

  /** Whether the text has four characters of a known name in a row, as it may where a name was cut or broken. */
  hasNameFragment(text: string): boolean {
    return fragmentsOf(text.toLowerCase()).some((fragment) => this.nameFragments.has(fragment))
  }

  /** Whether four bytes in a row, read as a big-endian number, are exactly those of a part of a known name. */
  isNameRun(fourBytes: number): boolean {
    return this.nameRuns.has(fourBytes)
  }

  /** The nil UUID means "none", so it stays. */
  uuid(uuid: string): string {
    if (/^[0-]*$/.test(uuid)) return uuid
    const hex = this.noise(`uuid ${uuid.toLowerCase()}`, 18).toString('hex')
    return uuid.replace(/[^-]/g, (_, at: number) => hex[at])
  }

  noise(original: string, length: number): Buffer {
    return createHash('shake256', { outputLength: length }).update(this.key).update(original, 'latin1').digest()
  }

  /** Whether the word holds a part of a known name that no ordinary word would: a long part, or one with a digit. */
  private hasCutName(word: string): boolean {
    const shared = fragmentsOf(word.toLowerCase()).filter((fragment) => this.nameFragments.has(fragment))
    return shared.length >= FRAGMENTS_OF_CUT_NAME || shared.some((fragment) => /\d/.test(fragment))
  }

  private learnWord(word: string): void {
    if (this.nameWords.has(word) || this.nameWords.size >= CACHE_SIZE) return
    this.nameWords.add(word)
    this.withoutNames = this.cacheWithoutNames()
    for (const fragment of fragmentsOf(word)) this.nameFragments.add(fragment)
    const start = word.slice(0, SHORTEST_EMBEDDED_NAME)
    this.embeddedNames.set(start, [...(this.embeddedNames.get(start) ?? []), word])
  }

  private wordByWord(text: string): string {
    return text.replace(PIECE, (...match) => this.piece(match))
  }

  private piece([piece = '', uuid, version = '', colour]: readonly (string | undefined)[]): string {
    return uuid === undefined ? (colour ?? this.word(piece)) : this.uuid(uuid) + version
  }

  /** The pseudonym has its capitals where the word has. */
  private word(word: string): string {
    const pseudonym = this.lowerCaseWord(word.replace(/[A-Z]/g, (letter) => letter.toLowerCase()))
    return pseudonym.replace(/./g, (letter, at: number) => (/[A-Z]/.test(word[at]) ? letter.toUpperCase() : letter))
  }

  /** Digits are replaced with digits, and any other word with letters. */
  private newWord(word: string, attempt: number = 0): string {
    const isNumber = /^\d+$/.test(word)
    const noise = this.noise(`word ${attempt} ${word}`, word.length)
    const characters = noise.map((byte) => (isNumber ? DIGIT_0 + 1 + (byte % 9) : LETTER_A + (byte % 26)))
    const pseudonym = Buffer.from(characters).toString('latin1')
    return pseudonym === word ? this.newWord(word, attempt + 1) : pseudonym
  }

  /** Picks from 240.0.0.0/4 or 2001:db8::/32, where no real host is. */
  private newAddress(address: string): string {
    if (UNSPECIFIED_ADDRESS.test(address)) return address
    const noise = this.noise(`address ${address}`, 4)
    if (isIP(address) === 6)
      return `2001:db8::${(noise.readUInt16BE(0) || 1).toString(16)}:${noise.readUInt16BE(2).toString(16)}`
    return [240 + (noise[0] % 15), ...noise.subarray(1)].join('.')
  }
}

function fragmentsOf(text: string): string[] {
  return Array.from({ length: text.length - 3 }, (_, at) => text.slice(at, at + 4))
}
