// A session rule is a tracker that finds packets which are well formed, and wrong for their place in the session.
import { ABSENT, ROOT, type Fields } from '../model/field.ts'
import type { Direction } from '../model/json.ts'
import type { ProblemKind } from '../model/problem.ts'
import { LONGEST_NAME, quote } from '../support/text.ts'
import { afterVarint } from '../model/wire.ts'
import { contextOf } from '../protocols/game/layout/packet-context.ts'
import { nameAt } from '../protocols/game/state/server-facts.ts'
import type { GameState, TrackedRecord, Tracker, TrackerType } from '../protocols/game/state/tracker.ts'

export interface SessionRule<Made extends Tracker = Tracker> extends TrackerType<Made> {
  readonly problems: readonly ProblemKind[]
}

const SPLIT_SCREEN_PLAYERS = 4

export const SENDERS: Readonly<Record<Direction, string>> = { c2s: 'the client', s2c: 'the server' }

/** A packet's fields, if all were read with no fault. No rule trusts the values of a malformed packet. */
export function wholeFields(record: TrackedRecord): Fields | null {
  return contextOf(record)?.isWhole ? record.unmasked() : null
}

/** As `wholeFields`, for a packet from the server. */
export function serverFields(record: TrackedRecord): Fields | null {
  return isFromServer(record) ? wholeFields(record) : null
}

export function isFromServer({ side }: TrackedRecord): boolean {
  return side?.direction === 's2c'
}

export function frameOf({ origin }: TrackedRecord): number {
  return origin.stamp.number
}

/** Seconds since the capture's first frame. */
export function timeOf({ origin }: TrackedRecord): number {
  return origin.stamp.elapsed
}

/** The bytes of a group's child, or null. A user's schema may lack any field. */
export function bytesOf(fields: Fields, name: string, parent?: number): Buffer | null {
  const row = fields.child(name, parent)
  return row === ABSENT ? null : fields.bytes(row)
}

/** The rows at a path such as `entries.name`, in every item of each list on the way. */
export function rowsAt(fields: Fields, path: string): number[] {
  const itemsOf = (row: number): number[] =>
    row === ABSENT ? [] : fields.field(row).kind === 'list' ? fields.children(row) : [row]
  return path.split('.').reduce((rows, name) => rows.flatMap((row) => itemsOf(fields.child(name, row))), [ROOT])
}

/** A server sends every player the same registries, so what is computed from one is kept for the next player. */
export function oncePerRegistry<Result extends object>(
  compute: (record: TrackedRecord, fields: Fields) => Result,
): (record: TrackedRecord, fields: Fields) => Result {
  const known = new WeakMap<Fields, { readonly key: string; readonly result: Result }>()
  return (record, fields) => {
    if (!record.isShared) return compute(record, fields)
    const key = `${record.side?.direction} ${record.side?.connection.protocol}`
    if (known.get(fields)?.key !== key) known.set(fields, { key, result: compute(record, fields) })
    return known.get(fields)?.result as Result
  }
}

/** A field's value as text for a rule to keep. A long text is cut before it is decoded, so that no memory is held for it. */
export function shortText(fields: Fields, row: number): string {
  if (row === ABSENT) return ''
  return fields.bytes(row)?.toString('utf8', 0, LONGEST_NAME) ?? String(fields.value(row))
}

/** A name from the capture, for a message. A name that looks like a credential is left out. */
export function quotedName(fields: Fields, row: number): string {
  return quote(nameAt(fields, row) ?? '')
}

/** An anonymized packet no longer matches its hashes, so they cannot be checked. */
export function isAnonymized({ notes }: TrackedRecord): boolean {
  return notes?.findings !== undefined
}

/** Reports this hash error if an anonymized packet's original had it. */
export function reportStoredHashError(record: TrackedRecord, kind: ProblemKind, field?: string): void {
  if (!record.notes?.findings?.includes(kind.code)) return
  record.report(kind, 'the hash did not fit the bytes before they were anonymized', undefined, field)
}

/** Whether this is the `play_status` that lets the player spawn. */
export function isSpawn(record: TrackedRecord): boolean {
  return record.type.name === 'play_status' && serverFields(record)?.textOf('status') === 'player_spawn'
}

/**
 * The runtime id with which a packet begins, or NaN if it is too large for a number. It saves decoding the movement
 * packets, which are most of a session.
 */
export function leadingRuntimeId({ bytes }: Pick<TrackedRecord, 'bytes'>): number {
  let id = 0
  for (let at = afterVarint(bytes, 0), scale = 1; at < bytes.length && scale < 2 ** 49; at++, scale *= 128) {
    id += (bytes[at] & 0x7f) * scale
    if (bytes[at] < 0x80) return id
  }
  return NaN
}

/** 0 for the connection's own player, and 1 to 3 for the others on a split screen. */
export function subClientOf({ header }: TrackedRecord): number {
  return header === null ? 0 : header.target || header.sender
}

/** Gives each player of a split screen a separate tracker. Packets of an unknown direction are skipped. */
export function perSubClient(create: (game: GameState, subClient: number) => Tracker): SessionRule['create'] {
  return (game) => {
    const trackers = new Array<Tracker>(SPLIT_SCREEN_PLAYERS)
    return {
      see(record) {
        const subClient = subClientOf(record)
        if (record.side?.direction) (trackers[subClient] ??= create(game, subClient)).see(record)
      },
      end: (end) => trackers.forEach((tracker) => tracker.end?.(end)),
    }
  }
}

/** For packets that only the first player of a split screen is sent. */
export function firstPlayerOnly(create: (game: GameState) => Tracker): SessionRule['create'] {
  return perSubClient((game, subClient) => (subClient === 0 ? create(game) : { see() {} }))
}

/** Notices a malformed packet among the packets that fill the connection's tables. */
export const TABLE_VALIDITY: SessionRule<Tracker & { areValid: boolean }> = {
  problems: [],
  packets: ['start_game', 'item_registry', 'biome_definition_list', 'dimension_data', 'change_dimension'],
  create: () => ({
    areValid: true,
    see(record) {
      if (isFromServer(record) && wholeFields(record) === null) this.areValid = false
    },
  }),
}

/** Whether the tables hold all that the server has defined, so that an id that they lack is undefined. */
export function hasWholeTables(game: GameState): boolean {
  return game.hasSeenAll && game.server.tables.hasStarted && game.get(TABLE_VALIDITY).areValid
}
