import { createSocket, type RemoteInfo, type Socket } from 'node:dgram'
import { once } from 'node:events'
import { udpFrame } from '../helpers/frames.ts'

const LOOPBACK = '127.0.0.1'

async function bound(): Promise<Socket> {
  const socket = createSocket({ type: 'udp4', recvBufferSize: 1 << 20 }).bind(0, LOOPBACK)
  await once(socket, 'listening')
  return socket.unref()
}

export async function freePort(): Promise<number> {
  const socket = await bound()
  const { port } = socket.address()
  await once(socket.close(), 'close')
  return port
}

/** Stands between one client and a server, and adds the frames that a capture at the server would hold. */
export async function forwarder(serverPort: number, frames: { bytes: Buffer; time: number }[]) {
  const [front, back] = [await bound(), await bound()]
  const [client, server] = [`${LOOPBACK}:${back.address().port}`, `${LOOPBACK}:${serverPort}`]
  let sender: RemoteInfo
  front.on('message', (bytes, from) => {
    sender = from
    frames.push({ bytes: udpFrame(client, server, bytes), time: Date.now() / 1000 })
    back.send(bytes, serverPort, LOOPBACK)
  })
  back.on('message', (bytes) => {
    frames.push({ bytes: udpFrame(server, client, bytes), time: Date.now() / 1000 })
    front.send(bytes, sender.port, LOOPBACK)
  })
  return { port: front.address().port, client, close: () => [front, back].forEach((socket) => socket.close()) }
}
