import type { Endpoint } from '../../model/address.ts'
import { BATCH_ID } from '../../model/bedrock.ts'
import { LIMITS } from '../../support/limits.ts'
import { DISCONNECTION_ID } from '../../protocols/raknet/control.ts'
import { isIPv6 } from '../addresses.ts'
import { OTHER_END, type End, type ProxyContext } from '../context.ts'
import { Join } from '../login/join.ts'
import { Signer } from '../login/signer.ts'
import { Leg } from './leg.ts'
import { NEW_INCOMING_CONNECTION_ID, withServerPort } from './offline.ts'
import { Recipher } from './recipher.ts'
import type { Message } from './wire.ts'

const GOODBYE: Message = { reliability: 3, channel: 0, content: Buffer.of(DISCONNECTION_ID) }
/** How long a goodbye waits for frames that were sent before it and are still missing. */
const STRAGGLER_MS = 1000

/** Passes the messages of one open connection between two legs, each with its own counters and encryption. */
export class Relay {
  private readonly legs: Readonly<Record<End, Leg>>
  /** By the sending end. Null until the server's handshake. */
  private reciphers: Readonly<Record<End, Recipher>> | null = null
  private joining: Join | null = null
  /** An end's Disconnection Notification, which is held back so that it cannot overtake the last batches. */
  private goodbye: { readonly from: End; readonly message: Message; heardAt?: number; isPassed?: true } | null = null

  constructor(
    private readonly context: ProxyContext,
    private readonly client: Endpoint,
    mtu: number,
    transmit: (to: End, datagram: Buffer) => void,
  ) {
    const leg = (end: End, { address }: Endpoint): Leg =>
      new Leg(
        mtu - (isIPv6(address) ? 48 : 28),
        (datagram) => transmit(end, datagram),
        (message) => this.pass(end, message),
      )
    this.legs = { client: leg('client', client), server: leg('server', context.server) }
  }

  /** One end has left, and the other has acknowledged all of it. */
  get isOver(): boolean {
    return this.goodbye?.isPassed === true && this.legs[OTHER_END[this.goodbye.from]].sender.isDrained
  }

  get isClosing(): boolean {
    return this.goodbye !== null
  }

  get isDrained(): boolean {
    return this.goodbye === null ? this.legs.client.sender.isDrained && this.legs.server.sender.isDrained : this.isOver
  }

  /** What an end has made the proxy keep. */
  heldBytes(from: End): number {
    return this.legs[from].receiver.heldBytes + this.legs[OTHER_END[from]].sender.queuedBytes
  }

  receive(from: End, datagram: Buffer, now: number): void {
    const isPaused = this.legs[OTHER_END[from]].sender.queuedBytes > LIMITS.proxyQueueBytes
    this.legs[from].receive(datagram, now, isPaused)
  }

  /** For an end that says goodbye outside a frame. */
  left(from: End, message: Message = GOODBYE): void {
    this.goodbye ??= { from, message }
  }

  flush(now: number): void {
    const { goodbye, legs } = this
    if (goodbye !== null && !goodbye.isPassed) {
      const { sender } = legs[OTHER_END[goodbye.from]]
      const mayGo = legs[goodbye.from].receiver.isWhole || now - (goodbye.heardAt ??= now) > STRAGGLER_MS
      if (mayGo && sender.isDrained) {
        // Reliable, whatever it was: nobody else will say it again.
        sender.push(goodbye.message.reliability < 2 ? { ...goodbye.message, reliability: 2 } : goodbye.message)
        goodbye.isPassed = true
        if (goodbye.from === 'server') this.joining?.serverClosed()
      }
    }
    for (const end of ['server', 'client'] as const) legs[end].flush(now, end === goodbye?.from)
  }

  /** The proxy itself is stopping. */
  sayGoodbye(now: number): void {
    if (this.goodbye !== null) return
    for (const { sender } of Object.values(this.legs)) sender.push(GOODBYE)
    this.flush(now)
  }

  private pass(from: End, message: Message): void {
    const { content } = message
    if (content[0] === DISCONNECTION_ID) return this.left(from, message)
    if (this.goodbye?.from === OTHER_END[from]) return
    this.legs[OTHER_END[from]].sender.push({ ...message, content: this.translated(from, content) })
  }

  private translated(from: End, content: Buffer): Buffer {
    if (content[0] === NEW_INCOMING_CONNECTION_ID) return withServerPort(content, this.context.server.port)
    if (content[0] !== BATCH_ID) return content
    const join = (this.joining ??= this.startJoin())
    const see = (payload: Buffer): Buffer => join.from(from, payload)
    const sent = content.subarray(1)
    const passed = this.reciphers?.[from].pass(sent, see) ?? see(sent)
    return passed === sent ? content : Buffer.concat([content.subarray(0, 1), passed])
  }

  private startJoin(): Join {
    const { client, context } = this
    const signer = new Signer()
    return new Join({
      client,
      asClient: signer,
      asServer: signer,
      otherwise: 'record with --forward',
      say: context.say,
      onKeys: (keys) => {
        context.tap.secret(`BEDROCK_KEY ${client.text} ${keys.client.toString('hex')}`)
        this.reciphers = {
          client: new Recipher(keys.client, keys.server),
          server: new Recipher(keys.server, keys.client),
        }
      },
    })
  }
}
