import { openBatch } from '../clear-batch.ts'
import { JOIN_BATCHES } from '../game-connection.ts'
import type { BatchEdit } from '../proxy/batch-edit.ts'

/**
 * A server may quote a Login's tokens when it refuses them. This edit blanks them before they reach the client and the
 * capture.
 */
export function blankEchoes(issued: readonly string[]): BatchEdit {
  let batches = 0
  return (from, batch, pass) => {
    const opened = from === 'server' && batches++ < JOIN_BATCHES ? openBatch(batch) : null
    if (opened === null) return pass(batch)
    const parts = issued.flatMap((token) => token.split('.').slice(1))
    return pass(opened.with(opened.packets.map((packet) => parts.reduce(blanked, packet))))
  }
}

function blanked(packet: Buffer, secret: string): Buffer {
  if (!packet.includes(secret)) return packet
  return Buffer.from(packet.toString('latin1').replaceAll(secret, '*'.repeat(secret.length)), 'latin1')
}
