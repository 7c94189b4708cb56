// The ids and addresses that identify a player's account, device or home. A written file leaves them out.
import { isIP } from 'node:net'
import { ABSENT, rowsWhere } from '../model/field.ts'
import type { LayerRecord, Span, HiddenText } from '../model/record.ts'
import { contentOf } from '../model/wire.ts'
import { maskedText } from './masked-fields.ts'
import { RecentTable } from '../support/recent-table.ts'
import { isMissingValue } from './passwords/words.ts'

const ID_FIELD = /^(?:xuid|xbox_user_id|play_fab_id|device_id|platform_(?:chat_|online_|offline_)?id)$/
/** `xid` and `mid` are the Xbox and PlayFab ids of the newer sign-in token. Proxies add claims such as `Waterdog_IP`. */
const ID_CLAIM =
  /^(?:xid|mid|sub|pid|nid)$|xuid|deviceid|playfabid|selfsignedid|clientrandomid|platform\w*id$|address|forward|(?:^|_|real|client)ip$/i
/**
 * What an id may look like inside a longer text: a UUID, hexadecimal or decimal digits, or an IP address. The group takes
 * colour codes and JSON escapes, whose digits would otherwise count as the start of an id that follows them.
 */
const ID_SHAPE =
  /((?:§|\\u00a7)[\da-f]|\\u[\da-f]{4})|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{14,64}|\d{1,3}(?:\.\d{1,3}){3}|(?:[\da-f]{0,4}:){2,7}[\da-f]{1,4}(?![\da-f]|\.\d)/gi
const XBOX_ID = /^25[3-9]\d{13}$/
const XBOX_ID_LENGTH = 16
/** How an Xbox id starts as an NBT string: its length, and its first digits. */
const XBOX_ID_TAG = Buffer.from('\x1025')
/** Their payloads hold block entities, such as a sign with its writer's Xbox id. A blob must go on matching its hash. */
const WITH_BLOCK_ENTITIES: ReadonlySet<string> = new Set(['level_chunk', 'subchunk'])
/** A persona skin is named after its player's PlayFab id, and an imported skin after the device id. */
const BEFORE_SKIN_ID = /(?:persona[-_]|Custom(?:Slim)?)$/
/** A claim with a text or a whole number, in JSON that may be truncated. */
const CLAIM = /"([\w-]{1,64})"\s*:\s*("[^"]*"?|-?\d+)/g
const TOKEN_PART = /eyJ[\w+/-]+/g
const SHORTEST_ID = 6
const REMEMBERED_IDS = 65_536

/** Finds the ids in the game packets of one run, by the names of their fields and wherever they are repeated. */
export class PlayerIds {
  private readonly known = new RecentTable<string, true>()

  findIn(record: LayerRecord): HiddenText[] {
    const fields = record.unmasked()
    const texts: [row: number, text: string, isId: boolean][] = []
    const holdsClaims = record.type.credentialRisk === 'declared_fields'
    for (let row = 0; record.type.credentialRisk !== 'none' && fields !== null && row < fields.rows; row++) {
      const { kind, secrecy } = fields.field(row)
      const isCandidate = kind === 'text' ? secrecy !== 'secret' : holdsClaims && kind === 'double'
      if (!isCandidate || fields.end(row) - fields.start(row) < SHORTEST_ID) continue
      const [name, text] = [fields.name(row), String(fields.value(row))]
      texts.push([row, text, this.learn(text, ID_FIELD.test(name) || (holdsClaims && isIdClaim(name, text)))])
    }
    const found = texts.map(([row, text, isId]) => ({
      row,
      spans: isId ? [{ start: 0, end: text.length }] : this.spansIn(text),
    }))
    if (fields !== null && WITH_BLOCK_ENTITIES.has(record.type.name) && record.bytes.includes(XBOX_ID_TAG)) {
      for (const row of rowsWhere(fields, ({ kind }) => kind === 'bytes'))
        found.push({ row, spans: xboxIdsInPayload(contentOf(record.bytes, fields, row)) })
    }
    // Bytes that were not decoded have no field names, so anything that looks like an id is treated as one.
    const unread = record.bytes.toString('latin1', record.bytesRead())
    if (unread !== '') found.push({ row: ABSENT, spans: idSpans(unread, () => true) })
    return found.filter(({ spans }) => spans.length > 0)
  }

  /** Overwrites the ids in the claims of a Login's tokens. The tokens keep their lengths and can still be parsed. */
  blankClaims(bytes: Buffer): void {
    for (const { 0: part, index } of bytes.toString('latin1').matchAll(TOKEN_PART)) {
      const json = Buffer.from(part, 'base64url').toString('latin1')
      const blanked = json.replace(CLAIM, (claim, name: string, value: string) => {
        const isText = value.startsWith('"')
        const text = isText ? value.replace(/^"|"$/g, '') : value
        const head = claim.slice(0, -value.length)
        const isId = this.learn(text, isIdClaim(name, text))
        if (!isText) return isId ? `${head}"${'*'.repeat(value.length - 2)}"` : claim
        const spans = isId ? [{ start: 0, end: text.length }] : this.spansIn(text)
        return `${head}"${maskedText(value.slice(1), spans, (length) => '*'.repeat(length))}`
      })
      if (blanked !== json)
        bytes.write(Buffer.from(blanked, 'latin1').toString('base64url'), index, part.length, 'latin1')
    }
  }

  private learn(text: string, isNamedAsId: boolean): boolean {
    if (!isNamedAsId || text.length < SHORTEST_ID || isMissingValue(text)) return false
    for (const { start, end } of idSpans(text.slice(0, 256), () => true))
      this.known.set(text.slice(start, end).toLowerCase(), true)
    this.known.trim(REMEMBERED_IDS)
    return true
  }

  /** A skin's name and geometry repeat the PlayFab or device id. A Login has the geometry in base64. */
  private spansIn(text: string): Span[] {
    const isId = (id: string, start: number, within: string): boolean =>
      this.known.get(id.toLowerCase()) === true ||
      XBOX_ID.test(id) ||
      BEFORE_SKIN_ID.test(within.slice(Math.max(0, start - 10), start))
    if (!/^e[wy][\w+/]{16}/.test(text)) return idSpans(text, isId)
    return idSpans(Buffer.from(text, 'base64').toString('latin1'), isId).map(({ start, end }) => ({
      start: 4 * Math.floor(start / 3),
      end: Math.min(text.length, 4 * Math.ceil(end / 3)),
    }))
  }
}

function isIdClaim(name: string, text: string): boolean {
  return (
    ID_CLAIM.test(name) ||
    (text.length < 64 && !/version/i.test(name) && isIP(text.replace(/^([\d.]+):\d+$/, '$1')) !== 0)
  )
}

function idSpans(text: string, isId: (id: string, start: number, within: string) => boolean): Span[] {
  const spans: Span[] = []
  ID_SHAPE.lastIndex = 0
  for (let match; (match = ID_SHAPE.exec(text));) {
    if (match[1] === undefined && isId(match[0], match.index, text))
      spans.push({ start: match.index, end: ID_SHAPE.lastIndex })
  }
  return spans
}

function xboxIdsInPayload(payload: Buffer): Span[] {
  const spans: Span[] = []
  for (let tag = -1; (tag = payload.indexOf(XBOX_ID_TAG, tag + 1)) !== -1;) {
    const [start, end] = [tag + 1, tag + 1 + XBOX_ID_LENGTH]
    if (XBOX_ID.test(payload.toString('latin1', start, end))) spans.push({ start, end })
  }
  return spans
}
