import { once } from 'node:events'
import { request, type IncomingMessage } from 'node:http'
import { connect, type Socket } from 'node:net'
import type { Endpoint } from '../../model/address.ts'
import { LIMITS } from '../../support/limits.ts'

export const JOIN_PATH = '/v1/join'

export interface Reply {
  readonly status: number
  readonly type: string | undefined
  readonly body: Buffer
}

/** Rejects if nothing listens, or when `signal` is aborted, which also ends the connection. */
export async function connectTo({ address, port }: Endpoint, signal: AbortSignal): Promise<Socket> {
  const socket = connect({ host: address, port, signal }).on('error', () => {})
  await once(socket, 'connect')
  return socket
}

/** Makes one request and closes the connection. The request is a POST if there is an offer, and otherwise a GET. */
export async function ask(socket: Socket, server: Endpoint, path: string, offer?: string): Promise<Reply> {
  const headers = { host: server.text, ...(offer !== undefined && { 'content-type': 'application/sdp' }) }
  const method = offer === undefined ? 'GET' : 'POST'
  try {
    const sent = request({ createConnection: () => socket, method, path, headers }).on('error', () => {})
    const [response] = (await once(sent.end(offer), 'response')) as [IncomingMessage]
    return { status: response.statusCode ?? 0, type: response.headers['content-type'], body: await bodyOf(response) }
  } finally {
    socket.destroy()
  }
}

export async function bodyOf(message: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = []
  let length = 0
  for await (const chunk of message as AsyncIterable<Buffer>) {
    if ((length += chunk.length) > LIMITS.signalBytes) throw new RangeError('the HTTP message is too long')
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}
