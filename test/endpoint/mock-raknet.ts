// A small RakNet client and server, written apart from the product's. Everything that they send is reliable and ordered.
import { createSocket, type Socket } from 'node:dgram'
import { once } from 'node:events'
import { Inbox, type Carrier } from './mock-game.ts'

const MAGIC = '00ffff00fefefefefdfdfdfd12345678'
const GUID = '8000000000000001'
const MTU = 1400
const PIECE = MTU - 48 - 4 - 20
const WINDOW = 64
const RESEND_MS = 60

const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex')
const u16 = (value: number) => value.toString(16).padStart(4, '0')
const address = (port: number) => `04 80fffffe ${u16(port)}`
const portAt = (bytes: Buffer, at: number) => bytes.readUInt16BE(at + (bytes[at] === 6 ? 3 : 5))

export const PING = hex(`01 ${GUID} ${MAGIC} ${GUID}`)
export const REQUEST_1 = Buffer.concat([hex(`05 ${MAGIC} 0b`)], MTU - 28)
const request2 = (port: number, guid: string) => hex(`07 ${MAGIC} ${address(port)} ${u16(MTU)} ${guid}`)
export const pong = (status: string) =>
  Buffer.concat([hex(`1c ${GUID} ${GUID} ${MAGIC} ${u16(Buffer.byteLength(status))}`), Buffer.from(status)])

export async function boundSocket(host = '127.0.0.1', port = 0): Promise<Socket> {
  const socket = createSocket({ type: host.includes(':') ? 'udp6' : 'udp4', recvBufferSize: 2 ** 21 }).bind(port, host)
  await once(socket, 'listening')
  return socket.on('error', () => {})
}

export class Connection implements Carrier {
  /** Messages that are not batches. */
  readonly control = new Inbox<Buffer>()
  /** The first byte of each message, in the order of delivery. */
  onMessage: (id: number) => void = () => {}
  /** While it is set, nothing is read or acknowledged. */
  isDeaf = false
  private readonly batches = new Inbox<Buffer>()
  private readonly counters = { datagram: 0, message: 0, order: 0, split: 0, due: 0 }
  private readonly queue: Buffer[] = []
  private readonly flights = new Map<number, { frame: Buffer; sentAt: number }>()
  /** The frames of overdue datagrams, whose ACK still counts. Otherwise a loaded machine would resend for ever. */
  private readonly overdue = new Map<number, Buffer>()
  private readonly pending = new Set<Buffer>()
  private readonly arrived: number[] = []
  /** By order index, and then by the number of the piece. */
  private readonly pieces = new Map<number, { count: number; got: Map<number, Buffer> }>()
  private readonly timer = setInterval(() => this.flush(), 10).unref()

  constructor(private readonly transmit: (datagram: Buffer) => void) {}

  get unacknowledged(): number {
    return this.pending.size
  }

  send(batch: Buffer): void {
    this.sendMessage(Buffer.concat([Buffer.of(0xfe), batch]))
  }

  next(): Promise<Buffer> {
    return this.batches.next()
  }

  sendMessage(message: Buffer): void {
    const count = Math.ceil(message.length / PIECE)
    const [order, split] = [this.counters.order++, this.counters.split++]
    for (let index = 0; index < count; index++) {
      const piece = message.subarray(index * PIECE, (index + 1) * PIECE)
      const header = Buffer.alloc(20)
      header[0] = count > 1 ? 0x70 : 0x60
      header.writeUInt16BE(piece.length * 8, 1)
      header.writeUIntLE(this.counters.message++ & 0xffffff, 3, 3)
      header.writeUIntLE(order, 6, 3)
      header.writeUInt32BE(count, 10)
      header.writeUInt16BE(split & 0xffff, 14)
      header.writeUInt32BE(index, 16)
      this.queue.push(Buffer.concat([header.subarray(0, count > 1 ? 20 : 10), piece]))
      this.pending.add(this.queue.at(-1)!)
    }
    this.flush()
  }

  close(): void {
    clearInterval(this.timer)
    this.isDeaf = true
  }

  receive(datagram: Buffer): void {
    if (this.isDeaf) return
    if (datagram.length > MTU - 28) throw new Error(`a datagram of ${datagram.length} bytes exceeds the MTU`)
    if (datagram[0] & 0x60) return this.acknowledged(datagram)
    if (this.arrived.push(datagram.readUIntLE(1, 3)) === 1) setImmediate(() => this.flush())
    for (let at = 4; at < datagram.length;) {
      const [reliability, isSplit, length] = [datagram[at] >> 5, datagram[at] & 0x10, datagram.readUInt16BE(at + 1) / 8]
      // A connected ping, or the disconnection of an end that has given up.
      if (reliability === 0) {
        if (datagram[at + 3] === 0x15) this.control.push(Buffer.of(0x15))
        at += 3 + length
        continue
      }
      if (reliability !== 3) throw new Error(`reliability ${reliability} was never sent`)
      const order = datagram.readUIntLE(at + 6, 3)
      const [count, index] = isSplit ? [datagram.readUInt32BE(at + 10), datagram.readUInt32BE(at + 16)] : [1, 0]
      at += (isSplit ? 20 : 10) + length
      if (order < this.counters.due) continue
      if (!this.pieces.has(order)) this.pieces.set(order, { count, got: new Map() })
      this.pieces.get(order)!.got.set(index, datagram.subarray(at - length, at))
    }
    for (let due; (due = this.pieces.get(this.counters.due)) && due.got.size === due.count;) {
      const message = Buffer.concat(Array.from({ length: due.count }, (_, index) => due.got.get(index)))
      this.pieces.delete(this.counters.due++)
      this.onMessage(message[0])
      if (message[0] === 0xfe) this.batches.push(message.subarray(1))
      else this.control.push(message)
    }
  }

  private acknowledged(datagram: Buffer): void {
    for (let at = 3; at < datagram.length; at += datagram[at] ? 4 : 7) {
      const last = datagram.readUIntLE(at + (datagram[at] ? 1 : 4), 3)
      for (let number = datagram.readUIntLE(at + 1, 3); number <= last; number++) {
        if (datagram[0] & 0x40) {
          this.pending.delete(this.flights.get(number)?.frame ?? this.overdue.get(number)!)
          this.flights.delete(number)
          this.overdue.delete(number)
        } else if (this.flights.has(number)) this.resend(number)
      }
    }
    this.flush()
  }

  private resend(number: number): void {
    this.overdue.set(number, this.flights.get(number)!.frame)
    this.queue.unshift(this.flights.get(number)!.frame)
    this.flights.delete(number)
  }

  private flush(): void {
    if (this.isDeaf) return
    while (this.arrived.length > 0) {
      const numbers = this.arrived.splice(0, 256)
      const ack = Buffer.alloc(3 + 4 * numbers.length, 1)
      ack.writeUIntBE(0xc00000 + numbers.length, 0, 3)
      numbers.forEach((number, index) => ack.writeUIntLE(number, 4 + 4 * index, 3))
      this.transmit(ack)
    }
    const now = performance.now()
    for (const [number, { sentAt }] of this.flights) {
      if (now - sentAt < RESEND_MS) break
      this.resend(number)
    }
    while (this.queue.length > 0 && this.flights.size < WINDOW) {
      const frame = this.queue.shift()!
      if (!this.pending.has(frame)) continue
      const number = this.counters.datagram++ & 0xffffff
      this.flights.set(number, { frame, sentAt: now })
      this.transmit(Buffer.concat([Buffer.of(0x84, number, number >> 8, number >> 16), frame]))
    }
  }
}

/** Decides whether a datagram that an end sends or receives is lost. */
export type Loss = () => boolean

export interface Wire {
  host?: string
  port?: number
  loss?: Loss
  /** For a client, in hex. The proxy dials the server with the same GUID. */
  guid?: string
  /** For a server: whether it takes no notice of a datagram from this port. */
  ignores?: (datagram: Buffer, port: number) => boolean
  /** For a server. go-raknet does not: it ignores a second Request 2 from the same port. */
  repeatsReply2?: boolean
  /** Hears every datagram that is not lost. */
  log?: (event: 'sent' | 'received', datagram: Buffer) => void
}

/** Like some real servers, it ignores a client that names another port than its own, unless it `isLenient`. */
export async function mockServer(
  { host, port: wanted, loss, log, ignores, repeatsReply2 = true }: Wire = {},
  isLenient = false,
) {
  const socket = await boundSocket(host, wanted)
  const { port } = socket.address()
  const connections = new Map<number, Connection>()
  const accepted = new Inbox<Connection>()
  /** The ports whose latest request is Request 1. From any other, a Request 2 is a repeat and opens no connection. */
  const opening = new Set<number>()
  const isOwn = (named: number) => isLenient || named === port

  async function greet(connection: Connection, clientPort: number) {
    await connection.control.next()
    connection.sendMessage(hex(`10 ${address(clientPort)} 0000 ${address(0).repeat(10)} ${GUID} ${GUID}`))
    if (isOwn(portAt(await connection.control.next(), 1))) accepted.push(connection)
  }

  socket.on('message', (datagram, from) => {
    if (loss?.() || ignores?.(datagram, from.port)) return
    log?.('received', datagram)
    const reply = (bytes: Buffer) => {
      if (loss?.()) return
      log?.('sent', bytes)
      socket.send(bytes, from.port, from.address)
    }
    if (datagram[0] & 0x80) return connections.get(from.port)?.receive(datagram)
    if (datagram[0] === 1) reply(pong(`MCPE;A;b;766;1.21.50;0;9;1;World;Survival;1;${port};19133;0;`))
    if (datagram[0] === 5) {
      opening.add(from.port)
      reply(hex(`06 ${MAGIC} ${GUID} 00 ${u16(MTU)}`))
    }
    if (datagram[0] !== 7 || !isOwn(portAt(datagram, 17))) return
    if (!repeatsReply2 && connections.has(from.port)) return
    if (opening.delete(from.port)) {
      connections.get(from.port)?.close()
      connections.set(from.port, new Connection(reply))
      void greet(connections.get(from.port)!, from.port)
    }
    reply(hex(`08 ${MAGIC} ${GUID} ${address(from.port)} ${u16(MTU)} 00`))
  })
  const fallSilent = () => {
    for (const connection of connections.values()) connection.close()
    socket.removeAllListeners('message')
  }
  const close = () => (fallSilent(), void socket.close())
  /**
   * Seems to have exited, but keeps its port from other tests. A socket that is connected to itself hears nobody else,
   * so the system tells them that nothing listens there.
   */
  async function exit(): Promise<void> {
    fallSilent()
    socket.connect(port, socket.address().address)
    await once(socket, 'connect')
  }
  const transmit = (datagram: Buffer, to: number) => socket.send(datagram, to, socket.address().address)
  return { port, accept: () => accepted.next(), transmit, exit, close }
}

let clients = 0

export async function mockClient(serverPort: number, wire: Wire = {}) {
  const { host = '127.0.0.1', port: wanted, loss, log, guid = u16(++clients).repeat(4) } = wire
  const socket = await boundSocket(host, wanted)
  const transmit = (bytes: Buffer) => {
    if (loss?.()) return
    log?.('sent', bytes)
    socket.send(bytes, serverPort, host)
  }
  const connection = new Connection(transmit)
  const offline = new Inbox<Buffer>()
  const repeats = new Set<NodeJS.Timeout>()
  let isOpen = false
  socket.on('message', (datagram) => {
    if (loss?.()) return
    log?.('received', datagram)
    if (!(datagram[0] & 0x80)) offline.push(datagram)
    else if (isOpen) connection.receive(datagram)
  })

  async function ask(request: Buffer, replyId: number): Promise<Buffer> {
    const timer = setInterval(() => transmit(request), 500).unref()
    repeats.add(timer)
    transmit(request)
    let reply: Buffer
    do reply = await offline.next()
    while (reply[0] !== replyId)
    clearInterval(timer)
    repeats.delete(timer)
    return reply
  }

  async function open(): Promise<void> {
    await ask(REQUEST_1, 6)
    await ask(request2(serverPort, guid), 8)
  }

  async function connect(): Promise<Connection> {
    await open()
    isOpen = true
    connection.sendMessage(hex(`09 ${guid} ${GUID} 00`))
    await connection.control.next()
    connection.sendMessage(hex(`13 ${address(serverPort)} ${address(0).repeat(10)} ${GUID} ${GUID}`))
    return connection
  }

  const close = async () => {
    for (const timer of repeats) clearInterval(timer)
    connection.close()
    await once(socket.close(), 'close')
  }
  return { port: socket.address().port, ping: () => ask(PING, 0x1c), open, connect, transmit, close }
}
