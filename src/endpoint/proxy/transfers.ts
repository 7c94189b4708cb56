import { PacketOutput } from '../../protocols/game/codec/packet-output.ts'
import { openBatch } from '../clear-batch.ts'
import { readFields } from '../read-fields.ts'
import type { BatchEdit } from './batch-edit.ts'

/** The id of `transfer`. In every version, the packet starts with a string and a little-endian port. */
const TRANSFER_ID = 85

/** Where a `transfer` sends a client. The host is a name or an address. */
export interface Destination {
  readonly host: string
  readonly port: number
}

/** Returns the destination to send the client to instead, or null to leave the packet unchanged. */
export type Redirect = (destination: Destination) => Promise<Destination | null>

/** Rewrites each `transfer` from the server. The batches behind it wait, so that their order is kept. */
export function redirectTransfers(redirect: Redirect): BatchEdit {
  let held: Promise<unknown> | null = null
  return (from, batch, pass) => {
    if (from === 'client') return pass(batch)
    const opened = openBatch(batch)
    const packets = opened?.packets ?? []
    if (held === null && !packets.some(isTransfer)) return pass(batch)
    const rewriting = Promise.all(packets.map((packet) => (isTransfer(packet) ? rewrite(packet, redirect) : packet)))
    held = Promise.all([rewriting, held]).then(([rewritten]) => pass(opened?.with(rewritten) ?? batch))
    return held
  }
}

const isTransfer = (packet: Buffer): boolean => packet[0] === TRANSFER_ID

async function rewrite(packet: Buffer, redirect: Redirect): Promise<Buffer> {
  const transfer = readTransfer(packet)
  const destination = transfer && (await redirect(transfer))
  if (transfer === null || destination === null) return packet
  const out = new PacketOutput({})
  out.number('varint', TRANSFER_ID)
  out.prefixed('varint', () => out.append(Buffer.from(destination.host)))
  out.number('lu16', destination.port)
  out.append(transfer.rest)
  return out.bytes
}

/** Null if the packet is cut short. */
function readTransfer(packet: Buffer): (Destination & { readonly rest: Buffer }) | null {
  let transfer = null
  readFields(packet.subarray(1), (cursor) => {
    const host = cursor.slice(cursor.rawVarint()).toString()
    transfer = { host, port: cursor.u16le(), rest: cursor.slice(cursor.left) }
  })
  return transfer
}
