// The few things that the proxy reads or changes in the messages that open a RakNet connection.
import { hasMagic } from '../../protocols/raknet/offline.ts'

export const OFFLINE_ID = { request1: 0x05, request2: 0x07, reply2: 0x08, pong: 0x1c } as const
export const NEW_INCOMING_CONNECTION_ID = 0x13

const MAGIC_BYTES = 16
/** A pong is id, time, GUID, magic, and then the status with its length. */
const STATUS_AT = 1 + 8 + 8 + MAGIC_BYTES + 2
/** The two ports follow the game mode and its number, and a name before them may hold the separator. */
const STATUS_PORTS = /^(MC[PE]E;.*?;\d+;\d[\w.-]*;-?\d*;-?\d*;[^;]*;.*?;[^;]*;-?\d*;)\d+(;\d+)?(?=;|$)/s
const MTU = { least: 400, most: 1492 } as const

/** A client follows the ports in a pong, and would go round the proxy if they were the server's. */
export function pongWithPort(pong: Buffer, port: number): Buffer {
  if (pong.length < STATUS_AT || !hasMagic(pong)) return pong
  const end = STATUS_AT + pong.readUInt16BE(STATUS_AT - 2)
  const status = pong
    .toString('latin1', STATUS_AT, end)
    .replace(STATUS_PORTS, (_, before: string, second?: string) => `${before}${port}${second ? `;${port}` : ''}`)
  if (end > pong.length || status.length > 0xffff) return pong
  const bytes = Buffer.concat([pong.subarray(0, STATUS_AT), Buffer.from(status, 'latin1'), pong.subarray(end)])
  bytes.writeUInt16BE(status.length, STATUS_AT - 2)
  return bytes
}

/** Open Connection Reply 2 is id, magic, GUID, the client's address, and the MTU. */
export function agreedMtu(reply2: Buffer): number {
  const addressAt = 1 + MAGIC_BYTES + 8
  const at = addressAt + (reply2[addressAt] === 6 ? 29 : 7)
  return Math.min(Math.max(at + 2 <= reply2.length ? reply2.readUInt16BE(at) : 0, MTU.least), MTU.most)
}

/**
 * Open Connection Request 2 and New Incoming Connection name the port that the client dialled, and some servers ignore
 * a client that names another than their own.
 */
export function withServerPort(message: Buffer, port: number): Buffer {
  const cookieBytes = message.length === 39 || message.length === 61 ? 5 : 0
  const addressAt = message[0] === OFFLINE_ID.request2 ? 1 + MAGIC_BYTES + cookieBytes : 1
  const at = addressAt + (message[addressAt] === 6 ? 3 : 5)
  if (at + 2 > message.length) return message
  const bytes = Buffer.from(message)
  bytes.writeUInt16BE(port, at)
  return bytes
}
