// The blob cache: chunks name their blobs, the client lists the blobs that it lacks, and the server sends those.
import type { ProblemKind } from '../model/problem.ts'
import { count } from '../support/text.ts'
import { FIRST_CHECKED_BLOBS } from '../protocols/game/content/chunk-packets.ts'
import { contextOf } from '../protocols/game/layout/packet-context.ts'
import {
  bytesOf,
  frameOf,
  isAnonymized,
  isFromServer,
  reportStoredHashError,
  serverFields,
  wholeFields,
  type SessionRule,
} from './rule.ts'
import { createRequire } from 'node:module'
import type { Fields } from '../model/field.ts'
import { LIMITS } from '../support/limits.ts'
import { RecentTable } from '../support/recent-table.ts'
import type { ConnectionEnd, GameState, TrackedRecord, Tracker } from '../protocols/game/state/tracker.ts'

const BLOB_COUNT: ProblemKind = {
  code: 'session.blob_count',
  severity: 'error',
  meaning:
    'A cached chunk lacks one blob for each sub-chunk and one for its biomes. In request mode it has only the last',
  cause: 'The server forgot the blob of the biomes',
  evidence: "The game is likely to crash: ViaBedrock's WorldPackets",
}
const CACHE_OFF: ProblemKind = {
  code: 'session.cache_disabled',
  severity: 'error',
  meaning: 'A chunk uses the blob cache, which the client has declined',
  cause: 'The server or a proxy ignores `client_cache_status`',
  evidence: "The client cannot load the chunk: gophertunnel's client_cache_status.go",
}

export const CACHED_CHUNKS_RULE: SessionRule = {
  problems: [BLOB_COUNT, CACHE_OFF],
  packets: ['client_cache_status', 'level_chunk', 'subchunk'],
  create(game) {
    let declinedIn: number | null = null
    return {
      see(record) {
        if (record.type.name === 'client_cache_status') {
          if (!isFromServer(record))
            declinedIn = wholeFields(record)?.numberOf('enabled') === 0 ? frameOf(record) : null
          return
        }
        const facts = serverFields(record)?.numberOf('cache_enabled') === 1 ? contextOf(record)?.chunks : null
        if (!facts) return
        if (declinedIn !== null && game.hasSeenAll) {
          record.report(CACHE_OFF, `the client declined the blob cache in frame ${declinedIn}; it cannot load this`)
        }
        const { column, subChunks, biomes } = facts
        if (column === null) return
        const [held, due] = [subChunks.length + biomes.length, column.isRequested ? 1 : Number(column.filled) + 1]
        if (held === due) return
        const has = `chunk (${column.x}, ${column.z}) has ${count(held, 'blob')} and needs ${due}`
        record.report(BLOB_COUNT, `${has}; the game is likely to crash`, undefined, 'blobs')
      },
    }
  },
}

const EVIDENCE = "The client disconnects: Mojang's ClientCacheMissResponsePacketValidation"
const WRONG_HASH: ProblemKind = {
  code: 'session.blob_hash',
  severity: 'error',
  meaning: "From 1.18.30: a blob's id is not the XXH64 of its bytes. Only the first such blob of a packet is named",
  cause: 'The server hashes other bytes than it sends, or a proxy rewrote the blob',
  evidence: `${EVIDENCE}. WaterdogPE sends older clients wrong blobs, and they stay`,
}
const UNASKED: ProblemKind = {
  code: 'session.blob_not_asked',
  severity: 'error',
  meaning: 'The server sends a blob that the client did not list as missing',
  cause: 'The server mixes up the lists of hits and misses, or sends blobs ahead',
  evidence: EVIDENCE,
}

export const BLOB_RESPONSES_RULE: SessionRule = {
  problems: [WRONG_HASH, UNASKED],
  packets: ['login', 'client_cache_blob_status', 'client_cache_miss_response'],
  create: (game) => new Blobs(game),
}

/** Loaded at the first blob. Other packages with XXH64 are native, load only asynchronously, or are 30 times slower. */
let hashes: { getHashDigest(bytes: Buffer, algorithm: 'xxhash64', encoding: 'hex'): string } | undefined

function xxh64(bytes: Buffer): bigint {
  hashes ??= createRequire(import.meta.url)('loader-utils') as NonNullable<typeof hashes>
  return BigInt(`0x${hashes.getHashDigest(bytes, 'xxhash64', 'hex')}`)
}

class Blobs implements Tracker {
  /** By id, whether the client has ever listed the blob as missing, or only as cached. */
  private readonly listed = new RecentTable<string, boolean>()
  private knowsLists = false
  /** The first blob that the client had not listed. The request may be in a gap that is noticed later. */
  private suspect: { readonly id: string; readonly frame: number } | null = null

  constructor(private readonly game: GameState) {}

  see(record: TrackedRecord): void {
    const { name } = record.type
    if (name === 'login') return void (this.knowsLists = true)
    reportStoredHashError(record, WRONG_HASH, 'blobs')
    const fields = wholeFields(record)
    if (fields === null) this.knowsLists = false
    else if (name === 'client_cache_blob_status') this.list(fields)
    else if (isFromServer(record))
      fields.children(fields.child('blobs')).forEach((blob, index) => this.check(record, fields, blob, index))
  }

  end(end: ConnectionEnd): void {
    if (this.suspect === null || !this.knowsLists || !this.game.hasSeenAll) return
    const { id, frame } = this.suspect
    end.report(UNASKED, 's2c', `frame ${frame} brought blob ${id}, which the client had not asked for; it disconnects`)
  }

  private list(fields: Fields): void {
    for (const name of ['have', 'missing']) {
      for (const row of fields.children(fields.child(name))) {
        const id = String(fields.value(row))
        this.listed.set(id, name === 'missing' || this.listed.get(id) === true)
      }
    }
    this.listed.trim(LIMITS.announcedBlobs, () => (this.knowsLists = false))
  }

  private check(record: TrackedRecord, fields: Fields, blob: number, index: number): void {
    const [id, payload] = [fields.textOf('hash', blob), bytesOf(fields, 'payload', blob)]
    if (id === '' || payload === null) return
    this.checkHash(record, id, payload)
    const report = (fact: string): void =>
      record.report(UNASKED, `blob ${id} ${fact}; the client disconnects`, fields.start(blob), `blobs[${index}]`)
    const isAsked = this.listed.get(id)
    if (isAsked || !this.knowsLists || !this.game.hasSeenAll) return
    const { blobs } = this.game.server
    if (isAsked === false) report('is one that the client said it has')
    else if (blobs.size < LIMITS.announcedBlobs && !blobs.get(id)) report('is one that no chunk has named')
    else this.suspect ??= { id, frame: frameOf(record) }
  }

  /** An anonymized copy records only whether a packet had a wrong hash, so the original too gets one problem, on the list. */
  private checkHash(record: TrackedRecord, id: string, payload: Buffer): void {
    if (isAnonymized(record) || record.problemsSoFar().some(({ code }) => code === WRONG_HASH.code)) return
    if ((this.game.connection.protocol ?? Infinity) < FIRST_CHECKED_BLOBS) return
    const hash = String(xxh64(payload))
    if (hash !== id)
      record.report(WRONG_HASH, `blob ${id} has the hash ${hash}; the client disconnects`, undefined, 'blobs')
  }
}
