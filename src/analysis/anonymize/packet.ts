import { HASH_FINDINGS, type PacketNotes } from '../../model/log-entry.ts'
import type { LayerRecord } from '../../model/record.ts'
import { idsOf, WITH_TOKENS } from '../../model/secret-packets.ts'
import { afterVarint } from '../../model/wire.ts'
import { contextOf } from '../../protocols/game/packet-context.ts'
import { GAME_PROBLEMS } from '../../protocols/game/problems.ts'
import { chunkRewriter } from './chunks.ts'
import { FILLER, PacketBytes } from './packet-bytes.ts'
import type { Pseudonyms } from './pseudonyms.ts'

const TOKEN_IDS = idsOf(WITH_TOKENS)
const TYPED_TEXT_TYPES = ['chat', 'whisper', 'announcement']
/** With these, a body of filler fails as the real one did. */
const FILLER_FAILS_TOO: readonly string[] = [
  GAME_PROBLEMS.header.code,
  GAME_PROBLEMS.unknownId.code,
  GAME_PROBLEMS.tooOld.code,
  GAME_PROBLEMS.otherLayout.code,
]

/** A game packet's bytes with all replaced that may not stay, and what a reader must know of them. */
export function anonymizePacket(record: LayerRecord, pseudonyms: Pseudonyms): { bytes: Buffer; notes: PacketNotes } {
  const { protocol, version, lacksBody, wasRejected } = record.notes ?? {}
  const codes = record.problems().map(({ code }) => code)
  const notes = {
    protocol,
    version,
    lacksBody,
    wasRejected,
    findings: HASH_FINDINGS.filter((code) => codes.includes(code)),
  }
  const bytes = Buffer.from(record.shownBytes())
  const fields = record.unmasked()
  if (fields === null) {
    const body = afterVarint(bytes, 0)
    if (!codes.some((code) => FILLER_FAILS_TOO.includes(code)))
      return { bytes: bytes.subarray(0, body), notes: { ...notes, lacksBody: true } }
    bytes.subarray(body).fill(FILLER)
    return { bytes, notes }
  }

  const { name } = record.type
  const isTyped =
    record.side?.direction !== 's2c' || (name === 'text' && TYPED_TEXT_TYPES.includes(fields.textOf('type')))
  const packet = new PacketBytes(
    bytes,
    record.bytes,
    { name, isTyped, holdsTokens: TOKEN_IDS.has(record.header?.id ?? NaN) },
    pseudonyms,
  )
  const context = contextOf(record)
  const rewriteChunk = context?.chunks && chunkRewriter(packet, context.chunks, record.problems())
  packet.rewrite(fields, (row) => {
    if (!rewriteChunk) return false
    const end = fields.end(row)
    if (!fields.name(row).endsWith('heightmap')) rewriteChunk({ start: end - (fields.bytes(row)?.length ?? 0), end })
    return true
  })
  const read = record.bytesRead()
  if (!context?.isWhole) packet.rewriteBroken(fields, read, bytes.length)
  if (codes.includes(GAME_PROBLEMS.spare.code) || codes.includes(GAME_PROBLEMS.otherLayout.code))
    bytes.fill(FILLER, read)
  return { bytes, notes }
}
