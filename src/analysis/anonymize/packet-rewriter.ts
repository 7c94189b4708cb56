import { isUtf8 } from 'node:buffer'
import { ROOT, type Fields } from '../../model/field.ts'
import { afterVarint, contentOf, varintAt } from '../../model/wire.ts'
import { unescapeStrayBytes } from '../../support/utf8.ts'
import * as ALLOWED from './allowed.ts'
import { anonymizeJson, anonymizeTokens } from './json.ts'
import type { Minimizer } from './minimizer.ts'
import { fillPixels, replaceNumber } from './numbers.ts'
import type { Pseudonyms } from './pseudonyms.ts'

/** Opaque white in an image, and not a valid start of any part of a chunk. */
export const FILLER = 0xff
/** A longer text is never taken for an identifier or a translation key. */
const LONGEST_IDENTIFIER = 256

/** The facts about a packet that decide what may stay. */
export interface RewriteOptions {
  readonly packetName: string
  /** The packet's secret texts are signed tokens. */
  readonly holdsTokens: boolean
  /** A player may have typed any text in the packet, so text that looks like JSON or a translation key is not trusted. */
  readonly isTyped: boolean
  /** The field paths that the user chose to keep. */
  readonly keptPaths: readonly string[]
  /** Set for a malformed packet, and told which bytes are already replaced. */
  readonly minimizer: Minimizer | null
}

/** Rewrites one game packet in place. No length changes, so every field stays where it was. */
export class PacketRewriter {
  private readonly isRegistry: boolean

  constructor(
    readonly bytes: Buffer,
    /** The packet before any credential was blanked. */
    readonly original: Buffer,
    readonly options: RewriteOptions,
    private readonly pseudonyms: Pseudonyms,
  ) {
    this.isRegistry = ALLOWED.REGISTRIES.has(options.packetName)
  }

  /** `rewriteBytes` replaces a field of bytes, in place of the usual filler. */
  rewrite(fields: Fields, rewriteBytes?: (row: number) => void): void {
    const { minimizer, keptPaths } = this.options
    const visit = (row: number, name: string, parentName: string, path: string): void => {
      const field = fields.field(row)
      const { kind, type } = field
      if (field.derived || (fields.start(row) === fields.end(row) && row !== ROOT)) return
      // Claims are read from the tokens, and have no bytes of their own.
      if (field.secrecy === 'suspect' || keptPaths.includes(path)) return
      minimizer?.assign(fields.start(row), fields.end(row), field)
      if (kind === 'text') this.text(fields, row, name, parentName)
      else if (kind === 'bytes') (rewriteBytes ?? fill)(row)
      else if (kind === 'long' || kind === 'integer') {
        if (minimizer === null) replaceNumber(this.bytes, fields, row, name, this.pseudonyms)
        else if (isProtocolNumber(fields, row)) minimizer.exclude(fields.start(row), fields.end(row))
      } else if (type === 'nbt byte array' || ALLOWED.PIXEL_FIELDS.has(name)) {
        if (minimizer === null) fillPixels(this.bytes, fields, row)
      } else {
        for (let child = row + 1; child < fields.next(row); child = fields.next(child)) {
          if (kind === 'list') visit(child, type === 'nbt int array' ? `${name}[]` : name, parentName, path)
          else visit(child, roleOf(fields, child, row), name, keptPaths.length > 0 ? pathOf(child, path) : '')
          if (type === 'nbt compound') this.nbtName(fields.start(child), fields.name(child), name === 'states')
        }
      }
      if (type.startsWith('nbt') && fields.detail(row) !== '')
        this.nbtName(fields.start(row), fields.detail(row), false)
    }
    const pathOf = (row: number, parentPath: string): string => `${parentPath}${parentPath && '.'}${fields.name(row)}`
    const fill = (row: number): void => this.done(contentOf(this.bytes, fields, row).fill(FILLER))
    visit(ROOT, '', '', '')
  }

  /** Handles the bytes from a fault to `end`, which no field covers. */
  rewriteUnread(fault: number, end: number): void {
    this.options.minimizer?.unread(fault, end)
    if (this.options.minimizer === null) this.bytes.fill(FILLER, fault, end)
  }

  /** Marks a part of `bytes` as needing no further change. */
  done(part: Buffer): void {
    const start = part.byteOffset - this.bytes.byteOffset
    this.options.minimizer?.exclude(start, start + part.length)
  }

  private writeText(start: number, text: string): void {
    this.bytes.write(text, start, 'latin1')
    this.options.minimizer?.exclude(start, start + text.length)
  }

  private text(fields: Fields, row: number, name: string, parentName: string): void {
    const { pseudonyms } = this
    const { minimizer } = this.options
    const { type, secrecy } = fields.field(row)
    const content = contentOf(this.bytes, fields, row)
    this.done(content)
    if (type === 'uuid') {
      const hex = pseudonyms.uuid(String(fields.value(row))).replaceAll('-', '')
      return void Buffer.from(hex, 'hex').swap64().copy(content)
    }
    if (content.length === 0) return
    const text = content.toString('latin1')
    const isAllowed =
      text.length <= LONGEST_IDENTIFIER &&
      (type === 'nbt string' ? this.isAllowedInNbt(text, name, parentName) : this.isAllowed(text, name))
    if (isAllowed) {
      const isVersion = ALLOWED.VERSION.test(text)
      if (!isVersion) content.write(pseudonyms.identifier(text, this.isRegistry || parentName === 'states'), 'latin1')
      // A misread may have put any text into this field.
      if (minimizer !== null && (!ALLOWED.VANILLA_IDENTIFIER.test(text) || pseudonyms.hasNameFragment(text)))
        minimizer.proposeText(fields.end(row), pseudonyms.sentence(text))
      return
    }
    const unblanked = contentOf(this.original, fields, row)
    if (ALLOWED.NAME_FIELDS.has(name) && minimizer === null) pseudonyms.learnName(text)
    if (ALLOWED.HOST_FIELDS.has(name) && minimizer === null) pseudonyms.learnHost(text)
    content.write(this.replacementOf(text, name, secrecy === 'secret'), 'latin1')
    // The replacement must cause the same problems and hints as the original text.
    const control = minimizer === null ? -1 : unblanked.toString('latin1').search(/[^\t\n\r -\xff]/)
    if (control !== -1) content[control] = 0
    if (!isUtf8(unblanked)) content[content.length - 1] = FILLER
  }

  private replacementOf(text: string, name: string, isSecret: boolean): string {
    const { options, pseudonyms } = this
    if (isSecret && options.holdsTokens) return anonymizeTokens(text, pseudonyms)
    if (options.minimizer !== null) return pseudonyms.sentence(text)
    const isJson =
      (ALLOWED.JSON_FIELDS.has(name) && /^\s*(?:[[{]|(?:true|false|null|\d{1,3})\s*$)/.test(text)) ||
      (!options.isTyped && /^\{\s*"/.test(text))
    if (isJson) return anonymizeJson(text, pseudonyms, name === 'geometry_data')
    return ALLOWED.TYPED_FIELDS.has(name) ? pseudonyms.sentence(text) : pseudonyms.text(text)
  }

  private isAllowed(text: string, name: string): boolean {
    const { packetName, isTyped } = this.options
    if (name.endsWith('version') || name === 'engine') return ALLOWED.VERSION.test(text) || text === 'latest'
    if (ALLOWED.WORD_FIELDS.has(name)) return ALLOWED.PROTOCOL_WORD.test(text)
    if (ALLOWED.TRANSLATED_FIELDS.has(name)) return !isTyped && ALLOWED.TRANSLATION_KEY.test(text)
    const namesKind = (name === 'name' || name === 'id') && ALLOWED.PACKETS_OF_IDENTIFIERS.has(packetName)
    return (namesKind || ALLOWED.IDENTIFIER_FIELDS.has(name)) && ALLOWED.IDENTIFIER.test(text)
  }

  private isAllowedInNbt(text: string, name: string, parentName: string): boolean {
    if (this.isRegistry || parentName === 'states') return ALLOWED.IDENTIFIER.test(text)
    if (name === 'id' && ALLOWED.BLOCK_ENTITY_IDS.has(text)) return true
    const namesKind = /^(?:id|name|identifier|EntityIdentifier)$/i.test(name) && parentName !== 'display'
    return namesKind && ALLOWED.VANILLA_IDENTIFIER.test(text)
  }

  isAllowedNbtName(name: string, isBlockState: boolean): boolean {
    if (ALLOWED.NBT_NAMES.has(name)) return true
    if (!(isBlockState || this.isRegistry) || name.length > LONGEST_IDENTIFIER) return false
    if (this.options.minimizer === null) return ALLOWED.IDENTIFIER.test(name)
    // The name is in the path of the fault, but may be a piece of other text.
    return /^(?:minecraft:)?[a-z_]+$/.test(name) && !this.pseudonyms.hasNameFragment(name)
  }

  /** A tag is its type, its name's length as a varint or a u16, and its name. A tag that a fault cut starts after its name. */
  private nbtName(start: number, shown: string, isBlockState: boolean): void {
    const { original, pseudonyms } = this
    const isKnown = ALLOWED.NBT_NAMES.has(shown)
    if (shown === '' || (isKnown && this.options.minimizer === null)) return
    // A repeated name is shown with "#2", and a name that is not UTF-8 with escapes.
    for (const form of new Set([shown, shown.replace(/#\d+$/, '')])) {
      for (const name of [Buffer.from(form), unescapeStrayBytes(form)]) {
        const places = [afterVarint(original, start + 1), start + 3, start - name.length]
        const at = places.find((place) => hasNameAt(original, place, name))
        if (at === undefined) continue
        const text = name.toString('latin1')
        if (!this.isAllowedNbtName(text, isBlockState)) return this.writeText(at, pseudonyms.text(text))
        return this.writeText(at, isKnown ? text : pseudonyms.identifier(text, true))
      }
    }
  }
}

/** A member's name. A compound called `states` counts as a block's states only beside the block's name. */
function roleOf(fields: Fields, row: number, parent: number): string {
  const name = fields.name(row)
  return name === 'states' && !fields.textOf('name', parent).includes(':') ? '' : name
}

/** The connection's later packets are decoded by this number. */
function isProtocolNumber(fields: Fields, row: number): boolean {
  return row === ROOT + 1 && fields.name(row).includes('protocol') && fields.number(row) >>> 16 === 0
}

/** Whether the name is at this place, after its length as a u16 or a varint of up to three bytes. */
function hasNameAt(bytes: Buffer, place: number, name: Buffer): boolean {
  if (place < 2 || !bytes.subarray(place, place + name.length).equals(name)) return false
  const isVarint = (size: number): boolean =>
    afterVarint(bytes, place - size) === place && varintAt(bytes, place - size) === name.length
  return bytes.readUInt16LE(place - 2) === name.length || [1, 2, 3].some(isVarint)
}
