// Turns the game records of bedshark's own JSON back into packets.
import { readFileSync } from 'node:fs'
import { brotliDecompressSync } from 'node:zlib'
import { isObject } from '../../model/json.ts'
import type { PacketNotes } from '../../model/log-entry.ts'
import type { GameOptions } from '../../protocols/game/game-dissector.ts'
import { encodings, type EncodedPacket, type PacketValues } from '../../protocols/game/packet-encoder.ts'
import { bundledReleases, releasesOf, userRelease, type Release } from '../../protocols/game/layout/releases.ts'
import { parseSchemaFile } from '../../protocols/game/schema/schema-file.ts'
import { nearestRelease, parseGameVersion } from '../../protocols/game/version/game-version.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { LIMITS } from '../../support/limits.ts'
import { memoised } from '../../support/memoised.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { cut, LONGEST_NAME } from '../../support/text.ts'
import { headerBytes } from './entry-feed.ts'
import { problemsOf, textOf, type Line } from './log-line.ts'

/**
 * The schemas with which each format was first released. They never change: a stored record is encoded by the layout
 * that it was read with, and the bytes are decoded by today's.
 */
const releasesOfFormat = memoised(2, (format: number) => {
  const compressed = readFileSync(new URL(`./format-${format}-schemas.json.br`, import.meta.url))
  return releasesOf(parseSchemaFile(brotliDecompressSync(compressed).toString()))
})

/** What the records of one connection have shown of its version. */
interface KnownVersion {
  statedProtocol: number | null
  /** The release that encoded its latest record. */
  latest: Release | null
}

export class RecordLines {
  private readonly connections = new RecentTable<unknown, KnownVersion>()

  constructor(private readonly given: GameOptions) {}

  /** The record's bytes, or a description of the fault that can follow "line 3". */
  packetOf(line: Line): { bytes: Buffer; notes: PacketNotes } | string {
    const problems = problemsOf(line)
    const record = { ...line, name: textOf(line.name), problems } as PacketValues
    const isMalformed = line.sha256 !== undefined || line.fields === null
    const encoded = this.encode(record, line, isMalformed)
    const notes: PacketNotes = {
      encodedAs: encoded?.release.version,
      format1: isFormat1(line) ? { unknownPaths: [...(encoded?.ambiguousPaths ?? [])] } : undefined,
    }
    if (isMalformed) {
      const header =
        'id' in line
          ? headerBytes(numberOf(line.id) & 0x3ff, numberOf(line.sender) & 3, numberOf(line.target) & 3)
          : NO_BYTES
      // One extra byte is appended, to represent all the bytes that were not read.
      const bytes = encoded === null ? header : Buffer.concat([encoded.bytes, Buffer.of(0)])
      const unread = { length: numberOf(line.length), hasFields: line.fields !== null, problems }
      return { bytes, notes: { ...notes, lacksBody: true, isBlanked: true, unread } }
    }
    if (encoded === null) return `has the packet ${cut(record.name, LONGEST_NAME)}, which its version lacks`
    return encoded.refusal === null ? { bytes: encoded.bytes, notes } : `cannot be encoded: ${encoded.refusal}`
  }

  /**
   * If no layout accepts all the fields, uses the one that accepts the most. Returns null if no layout has the packet's
   * name.
   */
  private encode(record: PacketValues, line: Line, isMalformed: boolean): EncodedPacket | null {
    const version = this.connections.get(line.connection) ?? { statedProtocol: null, latest: null }
    this.connections.set(line.connection, version)
    this.connections.trim(LIMITS.connections, () => {})
    version.statedProtocol ??= statedProtocol(record)
    const { gameVersion } = this.given
    const protocol =
      version.statedProtocol ?? (numberOf(line.protocol) || (gameVersion && parseGameVersion(gameVersion).protocol))
    let best: EncodedPacket | null = null
    for (const releases of this.schemasFor(line)) {
      const nearest = protocol ? nearestRelease(protocol, releases).protocol : null
      const possible = releases.filter((release) => nearest === null || release.protocol === nearest)
      if (nearest === null && version.latest !== null && releases.includes(version.latest))
        possible.push(version.latest)
      for (const encoded of encodings(record, possible)) {
        if (best === null || rank(encoded, line) > rank(best, line)) best = encoded
        // Without a protocol number, only the stored length tells apart layouts that have the same fields.
        if (encoded.refusal === null && (nearest !== null || encoded.bytes.length === line.length)) break
      }
      if (best?.refusal === null) break
    }
    if (best?.refusal === null && !isMalformed) version.latest = best.release
    return best
  }

  private *schemasFor(line: Line): Generator<readonly Release[]> {
    if (this.given.schema !== undefined) yield [userRelease(this.given.schema)]
    if (!isFormat1(line)) yield bundledReleases()
    yield releasesOfFormat(isFormat1(line) ? 1 : 2)
  }
}

/** Release 0.1.0 wrote no `format`. */
export function isFormat1({ format = 1 }: Line): boolean {
  return format === 1
}

/** 0 for anything but a whole number. */
function numberOf(value: unknown): number {
  return Number.isSafeInteger(value) ? Number(value) : 0
}

function rank({ refusal, bytes }: EncodedPacket, { length }: Line): number {
  return refusal !== null ? -1 / (bytes.length + 1) : bytes.length === length ? 1 : 0
}

function statedProtocol({ name, fields }: PacketValues): number | null {
  const key = name === 'login' ? 'protocol_version' : name === 'request_network_settings' ? 'client_protocol' : null
  const protocol = key !== null && isObject(fields) ? fields[key] : null
  return typeof protocol === 'number' && protocol > 0 ? protocol : null
}
