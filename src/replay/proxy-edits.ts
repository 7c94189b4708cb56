// --drop, --set, --pace and --no-cache, for the batches that pass through `record`.
import { openBatch } from '../endpoint/clear-batch.ts'
import type { GameConnection } from '../endpoint/game-connection.ts'
import { type Role, directionFrom } from '../endpoint/link.ts'
import type { BatchEdit } from '../endpoint/proxy/batch-edit.ts'
import { NO_ORIGIN } from '../model/origin.ts'
import { PACKET_ID } from '../protocols/login/header.ts'
import { Dissector, type DissectorOptions } from '../protocols/stack.ts'
import { Trouble } from '../support/trouble.ts'
import type { PacketEdits } from './edits.ts'
import { Pacer } from './pacer.ts'

/** `client_cache_status`, which has been the same in every version. */
const CACHE_STATUS = { on: Buffer.of(0x81, 0x01, 1), off: Buffer.of(0x81, 0x01, 0) } as const
const CLIENT_HANDSHAKE = 4
/** --pace does not delay these packets, since both ends wait for them before they go on. */
const NEGOTIATION: readonly number[] = [...Object.values(PACKET_ID), CLIENT_HANDSHAKE]

export interface ProxyEditOptions {
  /** Null if there is neither --drop nor --set. */
  readonly edits: PacketEdits | null
  readonly paceMs: number | undefined
  readonly declinesCache: boolean
  /** These options must reveal credentials, or an edited packet would lose them. */
  readonly reading: DissectorOptions
  mark(what: string): void
  say(message: string): void
}

/** The edit of one client's relay. */
export function proxyEdit(client: GameConnection, options: ProxyEditOptions): BatchEdit {
  const { edits, paceMs, mark } = options
  const editPacket = edits && packetEditor(client, edits, options)
  const pacers = paceMs === undefined ? null : { client: new Pacer(client, paceMs), server: new Pacer(client, paceMs) }
  let awaitsCacheStatus = options.declinesCache
  let isMarked = false

  const withoutCache = (packet: Buffer): Buffer => {
    if (packet.equals(CACHE_STATUS.off)) awaitsCacheStatus = false
    if (!awaitsCacheStatus || !packet.equals(CACHE_STATUS.on)) return packet
    awaitsCacheStatus = false
    mark("changed the client's client_cache_status, to turn the blob cache off")
    return CACHE_STATUS.off
  }

  return (from, batch, pass) => {
    if (pacers !== null && !isMarked) mark(`passed one packet at a time, ${paceMs} ms apart`)
    isMarked = true
    const mayDecline = awaitsCacheStatus && from === 'client'
    const opened = editPacket || pacers || mayDecline ? openBatch(batch) : null
    const edited = opened?.packets.flatMap((packet) => (editPacket ? (editPacket(from, packet) ?? []) : packet)) ?? []
    const packets = mayDecline ? edited.map(withoutCache) : edited
    if (opened === null) return pacers === null ? pass(batch) : pacers[from].pass([batch], pass, true)
    if (pacers === null)
      return packets.length > 0 || opened.packets.length === 0 ? pass(opened.with(packets)) : undefined
    const isUrgent = packets.length === 1 && NEGOTIATION.includes(packets[0][0])
    const singles = packets.map((packet) => opened.with([packet]))
    return pacers[from].pass(singles, pass, isUrgent)
  }
}

/**
 * Passes each packet through a dissector, as if it came from a packet log, so that filters have their usual names and
 * tables.
 */
function packetEditor(
  client: GameConnection,
  edits: PacketEdits,
  { reading, mark, say }: ProxyEditOptions,
): (from: Role, packet: Buffer) => Buffer | null {
  const startedAt = performance.now()
  let [number, name] = [0, '']
  let result: Buffer | null = null
  const dissector = new Dissector((record) => {
    if (record.type.layer !== 'game' || record.bytes.length === 0) return
    name = record.type.name
    try {
      const edited = edits.apply(record)
      if (edited !== record.bytes) result = edited
    } catch (error) {
      if (!(error instanceof Trouble)) throw error
      say(`${error.message.replace(/ in frame \d+/, '')}; the packet is passed on as it is`)
    }
  }, reading)

  return (from, packet) => {
    const stamp = { ...NO_ORIGIN.stamp, number: ++number, elapsed: (performance.now() - startedAt) / 1000 }
    const route = { connection: '', direction: directionFrom(from), transport: client.link.transport }
    result = packet
    dissector.frame({ stamp, linkType: 0, bytes: packet, entry: { kind: 'packet', route } })
    if (result !== packet) mark(`${result === null ? 'dropped' : 'changed'} the ${from}'s ${name}`)
    return result
  }
}
