// Drops or delays what the UDP sockets of this process send and receive. Native WebRTC and RakNet stacks have sockets
// of their own, so in a test it is the proxy's two legs that suffer.
import { Socket } from 'node:dgram'
import { Random } from '../fuzz/random.ts'

/** Whether a datagram at this local port is lost. */
export type Fault = (port: number, way: 'in' | 'out', datagram: Buffer) => boolean

/** Of each datagram, in each direction. */
let delayMs = 0

function later(act: () => unknown): void {
  if (delayMs === 0) return void act()
  setTimeout(() => {
    try {
      act()
    } catch (error) {
      if ((error as any).code !== 'ERR_SOCKET_DGRAM_NOT_RUNNING') throw error
    }
  }, delayMs)
}

export function injectFaults(isLost: Fault): void {
  const { send, emit } = Socket.prototype as any
  const ports = new WeakMap<Socket, number>()
  const portOf = (socket: Socket) => ports.get(socket) ?? ports.set(socket, socket.address().port).get(socket)!
  Socket.prototype.send = function (datagram, ...rest) {
    if (!isLost(portOf(this), 'out', datagram)) later(() => send.call(this, datagram, ...rest))
  } as any
  Socket.prototype.emit = function (event, ...rest) {
    if (event !== 'message') return emit.call(this, event, ...rest)
    if (!isLost(portOf(this), 'in', rest[0])) later(() => emit.call(this, event, ...rest))
    return true
  } as any
}

export function seededLoss(seed: number, percent: number): () => boolean {
  const random = new Random(seed)
  return () => random.below(100) < percent
}

// As a preload of `record`. SIGUSR2 gives each leg a round trip of 1.5 s.
if (process.env.LOSS_PERCENT !== undefined) {
  const isLost = seededLoss(1, Number(process.env.LOSS_PERCENT))
  let lost = 0
  injectFaults(() => isLost() && ++lost > 0)
  process.on('SIGUSR2', () => (delayMs = 750))
  process.on('exit', () => lost > 0 && console.error(`lost ${lost} datagrams`))
}
