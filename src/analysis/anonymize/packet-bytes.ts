import { isUtf8 } from 'node:buffer'
import { ROOT, type Fields } from '../../model/fields.ts'
import { afterVarint, contentOf } from '../../model/wire.ts'
import { unescapeStrayBytes } from '../../support/utf8.ts'
import * as ALLOWED from './allowed.ts'
import { anonymizeJson, anonymizeTokens } from './json.ts'
import type { Pseudonyms } from './pseudonyms.ts'

/** Opaque white in an image, and no valid start of a chunk's part. */
export const FILLER = 0xff
/** An Xbox user id is 0x0009 and 48 bits. As a varint it has 8 bytes too. */
const [LOWEST_XUID, XUID_BYTES] = [9 * 2 ** 48, 8]
const HIGHEST_NBT_TAG = 12
/** A length or count takes no more, with an NBT list's tag before it. */
const LONGEST_PREFIX = 6
const TEXT_RUN = /(?:[ -~]|[\xc2-\xf4][\x80-\xbf]{1,3}){4,}/g
const NUMBER_KINDS: readonly string[] = ['integer', 'long', 'float', 'double']

/** What a packet is, as far as that decides what may stay. */
export interface PacketKind {
  readonly name: string
  /** Its secret texts are tokens. */
  readonly holdsTokens: boolean
  /** A player may have written any text in it, so none is JSON or a translation key by its look. */
  readonly isTyped: boolean
}

/** Rewrites one game packet in place. No length changes, so every field stays where it was. */
export class PacketBytes {
  constructor(
    readonly bytes: Buffer,
    /** As they were read, before any credential was blanked. */
    readonly original: Buffer,
    private readonly kind: PacketKind,
    private readonly pseudonyms: Pseudonyms,
  ) {}

  /** `onBytes` gets each field of bytes, which is filled if it gives false. */
  rewrite(fields: Fields, onBytes: (row: number) => boolean = () => false): void {
    const visit = (row: number, name: string, parentName: string): void => {
      const { kind, type, derived } = fields.field(row)
      if (derived || (fields.start(row) === fields.end(row) && row !== ROOT)) return
      if (type.startsWith('nbt') && fields.detail(row) !== '')
        this.nbtName(fields.start(row), fields.detail(row), false)
      if (kind === 'text') return this.text(fields, row, name, parentName)
      if (kind === 'bytes') return void (onBytes(row) || contentOf(this.bytes, fields, row).fill(FILLER))
      // Older versions have a seed of 32 bits.
      if (kind === 'long' || (kind === 'integer' && name === 'seed')) return this.number(fields, row, name)
      if (type === 'nbt byte array') return this.byteArray(fields, row)
      // Claims are read from the tokens, and have no bytes of their own.
      if (fields.field(row).secrecy === 'suspect') return
      for (let child = row + 1; child < fields.next(row); child = fields.next(child)) {
        if (kind === 'list') visit(child, name, parentName)
        else visit(child, roleOf(fields, child, row), name)
        if (type !== 'nbt compound') continue
        this.nbtName(fields.start(child), fields.name(child), name === 'states')
      }
    }
    visit(ROOT, '', '')
  }

  /**
   * For what a fault has left unread, from `start` to `end`. The length that the fault was about stays. So that it
   * fails at the same field, nothing before it moves, but text is replaced there also where it was misread as numbers.
   */
  rewriteBroken(fields: Fields, start: number, end: number): void {
    let lastEnd = fields.rows > 1 ? fields.start(ROOT + 1) : start
    const numbers = new Uint8Array(start - Math.min(start, lastEnd))
    const first = lastEnd
    for (let row = ROOT + 1; row < fields.rows; row++) {
      const { kind, derived } = fields.field(row)
      if (kind === 'group' || kind === 'list' || derived) continue
      lastEnd = Math.max(lastEnd, fields.end(row))
      const isNumber = NUMBER_KINDS.includes(kind) && !fields.field(row).type.startsWith('nbt')
      if (isNumber) numbers.fill(1, fields.start(row) - first, fields.end(row) - first)
    }
    this.replaceRuns(first, Math.min(end, start + LONGEST_PREFIX), (at) => numbers[at - first] === 1)
    // The name of an NBT tag whose value is broken has no row.
    this.replaceRuns(lastEnd, start, () => true, /[A-Za-z\d\x80-\xff][ -\xff]*/g)
    this.fillUnread(start, end)
  }

  /** Keeps the length or count that starts there. */
  fillUnread(start: number, end: number): void {
    const { bytes } = this
    let at = afterVarint(bytes, start)
    if (bytes[start] <= HIGHEST_NBT_TAG) at = afterVarint(bytes, at)
    // The high bytes of a length of fixed width.
    while (at < start + LONGEST_PREFIX && bytes[at] < 0x20) at++
    // A wild length stays wild, and keeps its sign.
    for (; at < Math.min(start + 4, end); at++) bytes[at] |= 0x7f
    if (at < end) bytes.fill(FILLER, at, end)
  }

  /** Replaces what looks like text, at the places that `isFree` allows. */
  replaceRuns(start: number, end: number, isFree: (at: number) => boolean, pattern: RegExp = TEXT_RUN): void {
    for (const { 0: run, index } of this.bytes.toString('latin1', start, end).matchAll(pattern)) {
      if (ALLOWED.NBT_NAMES.has(run)) continue
      const pseudonym = this.pseudonyms.text(run)
      for (let at = 0, to = start + index; at < run.length; at++, to++) {
        // The high bit says how long a varint is.
        if (isFree(to)) this.bytes[to] = (this.bytes[to] & 0x80) | (pseudonym.charCodeAt(at) & 0x7f)
      }
    }
  }

  private text(fields: Fields, row: number, name: string, parentName: string): void {
    const { type, secrecy } = fields.field(row)
    if (secrecy === 'suspect') return
    const content = contentOf(this.bytes, fields, row)
    if (type === 'uuid') {
      const hex = this.pseudonyms.uuid(String(fields.value(row))).replaceAll('-', '')
      return void Buffer.from(hex, 'hex').swap64().copy(content)
    }
    const text = content.toString('latin1')
    if (text === '' || (type === 'nbt string' ? this.mayStayInNbt(text, name, parentName) : this.mayStay(text, name)))
      return
    const wasText = isUtf8(content)
    if (ALLOWED.NAME_FIELDS.has(name)) this.pseudonyms.learnName(text)
    content.write(this.replacementOf(text, name, secrecy === 'secret'), 'latin1')
    if (!wasText) content[content.length - 1] = FILLER
  }

  private replacementOf(text: string, name: string, isSecret: boolean): string {
    const { kind, pseudonyms } = this
    if (isSecret && kind.holdsTokens) return anonymizeTokens(text, pseudonyms)
    const isJson =
      (ALLOWED.JSON_FIELDS.has(name) && /^\s*(?:[[{]|(?:true|false|null|\d{1,3})\s*$)/.test(text)) ||
      (!kind.isTyped && /^\{\s*"/.test(text))
    return isJson ? anonymizeJson(text, pseudonyms, name === 'geometry_data') : pseudonyms.text(text)
  }

  private mayStay(text: string, name: string): boolean {
    const { kind } = this
    if (name.endsWith('version') || name === 'engine') return ALLOWED.VERSION.test(text) || text === 'latest'
    if (ALLOWED.WORD_FIELDS.has(name)) return ALLOWED.PROTOCOL_WORD.test(text)
    if (ALLOWED.TRANSLATED_FIELDS.has(name)) return !kind.isTyped && ALLOWED.TRANSLATION_KEY.test(text)
    const isNamed = (name === 'name' || name === 'id') && ALLOWED.PACKETS_OF_IDENTIFIERS.has(kind.name)
    return (isNamed || ALLOWED.IDENTIFIER_FIELDS.has(name)) && ALLOWED.IDENTIFIER.test(text)
  }

  private mayStayInNbt(text: string, name: string, parentName: string): boolean {
    if (ALLOWED.REGISTRIES.has(this.kind.name) || parentName === 'states') return ALLOWED.IDENTIFIER.test(text)
    if (name === 'id' && ALLOWED.BLOCK_ENTITY_IDS.has(text)) return true
    const namesKind = /^(?:id|name|identifier|EntityIdentifier)$/i.test(name) && parentName !== 'display'
    return namesKind && ALLOWED.VANILLA_IDENTIFIER.test(text)
  }

  /** A tag is its type, its name's length as a varint or a u16, and its name. One that a fault cut starts after that. */
  private nbtName(start: number, shown: string, isBlockState: boolean): void {
    const isDefinition = isBlockState || ALLOWED.REGISTRIES.has(this.kind.name)
    if (shown === '' || ALLOWED.NBT_NAMES.has(shown) || (isDefinition && ALLOWED.IDENTIFIER.test(shown))) return
    const { original } = this
    // A repeated name is shown with "#2", and one that is not UTF-8 with escapes.
    for (const form of new Set([shown, shown.replace(/#\d+$/, '')])) {
      for (const name of [Buffer.from(form), unescapeStrayBytes(form)]) {
        const places = [afterVarint(original, start + 1), start + 3, start - name.length]
        const at = places.find((place) => original.subarray(place, place + name.length).equals(name))
        if (at !== undefined) return void this.bytes.write(this.pseudonyms.text(name.toString('latin1')), at, 'latin1')
      }
    }
  }

  private number(fields: Fields, row: number, name: string): void {
    const value = Math.abs(fields.number(row))
    const isXuid = value >= LOWEST_XUID && value < LOWEST_XUID + 2 ** 48
    if (!isXuid && (!ALLOWED.IDENTIFYING_NUMBERS.has(name) || value === 0)) return
    const end = fields.end(row)
    const bytes = this.bytes.subarray(Math.max(fields.start(row), end - XUID_BYTES), end)
    const noise = this.pseudonyms.noise(`number ${fields.value(row)}`, bytes.length)
    const { type } = fields.field(row)
    if (!isXuid && /^l[iu]64$/.test(type)) return void noise.copy(bytes)
    // These bits are the value's in a varint and in a fixed width alike.
    const length = Math.min(bytes.length, fields.field(row).kind === 'long' ? 6 : 4)
    for (let at = 0; at < length; at++) bytes[at] = (bytes[at] & 0x80) | (noise[at] & 0x7f)
  }

  private byteArray(fields: Fields, row: number): void {
    if (fields.next(row) > row + 1) this.bytes.fill(0, fields.start(row + 1), fields.end(fields.next(row) - 1))
  }
}

/** A member's name. A compound that is called `states` holds a block's only if it stands beside the block's name. */
function roleOf(fields: Fields, row: number, parent: number): string {
  const name = fields.name(row) ?? ''
  return name === 'states' && !fields.textOf('name', parent).includes(':') ? '' : name
}
