import { Connection } from '../model/connection.ts'
import { cipherModesOf, FramingState } from '../protocols/batch/framing-state.ts'
import { readNegotiation } from '../protocols/batch/negotiation.ts'
import { BatchCipher } from './batch-cipher.ts'
import { compressBatch, isGameBatch, openBatch, type ClearBatch, batchContent } from './clear-batch.ts'
import type { BatchMessage, Link, LinkEnding } from './link.ts'
import type { KeyExchange } from './login/key-exchange.ts'
import { waitUntil } from './waiting.ts'

/** The settings, the Login and the handshake come in the first few batches. Later ones are never decompressed. */
export const JOIN_BATCHES = 32

/** One end of a game connection, in either role and on either transport. It gives and takes clear batches. */
export class GameConnection {
  /** Called with each batch received. Set it as soon as you have the connection. You may keep the batch. */
  onBatch: (batch: ClearBatch) => void = () => {}
  /** Set once the link has ended by itself. */
  ending: LinkEnding | null = null
  private readonly framing = new FramingState(null)
  private readonly sides: Connection['sides']
  private cipher: BatchCipher | null = null
  private batchesOpened = 0
  private drainDeadline = Infinity
  private closing: Promise<void> | null = null

  constructor(
    /** The transport's link, which has the peer's address and the send queue. */
    readonly link: Link,
    private readonly keyExchange: KeyExchange,
    private readonly onBatchKey: (key: Buffer) => void,
  ) {
    this.sides = new Connection(0, link.transport, link.peer, link.peer).sides
    link.onMessage = (message) => this.receive(message)
    void link.ended.then((ending) => {
      this.ending = ending
      void this.close(0)
    })
  }

  /** The game's protocol number, once the client has stated it. */
  get protocol(): number | null {
    return this.framing.protocol
  }

  get isClosing(): boolean {
    return this.closing !== null
  }

  /** Sends these packets as one batch, framed and compressed as the connection has negotiated. */
  sendPackets(packets: readonly Buffer[], channel: ClearBatch['channel'] = 'reliable'): void {
    const [own] = this.sides
    // In versions without network_settings, the Login's protocol decides how its own batch is framed.
    const first = this.protocol === null && packets.length > 0 ? readNegotiation(packets[0], null) : null
    if (first?.kind === 'login') this.framing.learn(own, first)
    this.sendContent(batchContent(packets), channel)
  }

  /** Compresses and sends the content of a batch. The lengths in it need not be valid. */
  sendContent(content: Buffer, channel: ClearBatch['channel'] = 'reliable'): void {
    const framing = this.framing.expected(this.sides[0])?.[0] ?? 'none'
    this.send({ payload: compressBatch(content, framing, this.framing.compression ?? 'deflate'), channel })
  }

  /** Sends the batch as it is, except that a Login or a handshake in it is signed by this end. */
  send(batch: ClearBatch): void {
    const opened = this.isJoining() ? openBatch(batch) : null
    const signed = opened?.with(opened.packets.map((packet) => this.keyExchange.sending(packet))) ?? batch
    this.link.send(this.cipher !== null && isGameBatch(signed) ? this.cipher.encrypt(signed) : signed)
    if (opened !== null) this.negotiate(0, opened.packets)
  }

  /** Gives the peer this long to acknowledge what was sent, and then closes. A later call can shorten the wait. */
  close(drainMs: number): Promise<void> {
    this.drainDeadline = Math.min(this.drainDeadline, performance.now() + drainMs)
    const mayClose = (): boolean => this.link.isDrained || performance.now() >= this.drainDeadline
    return (this.closing ??= waitUntil(mayClose).then(() => this.link.close()))
  }

  private receive(message: BatchMessage): void {
    const batch = this.cipher !== null && isGameBatch(message) ? this.cipher.decrypt(message) : message
    const packets = this.isJoining() ? openBatch(batch)?.packets : undefined
    for (const packet of packets ?? []) this.keyExchange.received(packet)
    if (packets !== undefined) this.negotiate(1, packets)
    this.onBatch(batch)
  }

  private isJoining(): boolean {
    return this.keyExchange.batchKey === null && this.batchesOpened++ < JOIN_BATCHES
  }

  private negotiate(sideIndex: 0 | 1, packets: readonly Buffer[]): void {
    for (const packet of packets) {
      const negotiation = readNegotiation(packet, this.protocol)
      if (negotiation !== null) this.framing.learn(this.sides[sideIndex], negotiation)
    }
    const { batchKey } = this.keyExchange
    // NetherNet has the handshake too, but leaves encryption to DTLS.
    if (batchKey === null || this.link.transport !== 'raknet') return
    this.cipher = new BatchCipher(batchKey, cipherModesOf(this.protocol)[0])
    this.onBatchKey(batchKey)
  }
}
