import type { Endpoint } from '../../model/address.ts'
import type { Claims } from '../../model/tokens/jwt.ts'
import { LIMITS } from '../../support/limits.ts'
import { quote } from '../../support/text.ts'
import { isLoopback } from '../addresses.ts'
import { mostHeldBytes, OTHER_END, SAY, type End, type ProxyContext } from '../context.ts'
import { ALLOW_OFFLINE, Join } from '../login/join.ts'
import { offlineToken } from '../login/offline-identity.ts'
import { Signer } from '../login/signer.ts'
import { Queue } from '../queue.ts'
import { isServerAddress, withoutCandidates, withServerCandidates } from './candidates.ts'
import { ask, connectTo } from './http-client.ts'
import { serverToken, verifyIdentity, withIdentity, withoutIdentity } from './identity.ts'
import type { Link, LinkOptions } from './link.ts'
import { cut, joined, type Channel } from './messages.ts'

/** For the player to read the game's question whether to trust the proxy's key. */
const PROMPT_SECONDS = 120
const DIAL_SECONDS = 15
const DRAIN_MS = 10_000
/** For a client whose offer has no identity, as the name is not known before its Login. */
const NAMELESS: Claims = { xid: '0', xname: 'Player' }
/** Mojang's server answers with this code alone, and go-nethernet with a sentence that ends in it. */
const IDENTITY_REFUSED = /(^|\D)37\W*$/
/** What a held fragment costs besides its bytes. */
const FRAGMENT_COST = 128

export interface RelayOptions {
  /** The two ends of the client's TCP connection. */
  readonly client: Endpoint
  readonly proxy: Endpoint
  /** Of the client's POST. It ends in the client's network id. */
  readonly path: string
  /** Of the client's identity, if it has one. */
  readonly claims: Claims | null
  readonly serverKey: Signer
  createLink(options: LinkOptions): Link
  /** The client's first message has come. False turns it away. */
  onPlaying(): boolean
  onClosed(): void
}

/** Passes one player's messages between two WebRTC connections. */
export class Relay {
  isPlaying = false
  private readonly links: { readonly client: Link; server: Link | null }
  private readonly asClient = new Signer()
  private readonly join: Join
  /** The fragments so far of the batch that each end is sending. */
  private readonly fragments: Record<End, Buffer[]> = { client: [], server: [] }
  private readonly heldBytes: Record<End, number> = { client: 0, server: 0 }
  /** What the client sends until the server's answer has said how long a message may be. */
  private early: Queue<readonly [Channel, Buffer]> | null = new Queue()
  private readonly dialling = new AbortController()
  private deadline: NodeJS.Timeout
  private closing: Promise<void> | null = null

  constructor(
    private readonly context: ProxyContext,
    private readonly options: RelayOptions,
  ) {
    const { client, proxy, serverKey } = options
    this.links = { client: this.createLink('client', proxy.address, () => true), server: null }
    const otherwise = 'log the DTLS keys at one end'
    this.join = new Join({ client, asClient: this.asClient, asServer: serverKey, otherwise, say: context.say })
    this.deadline = setTimeout(() => this.unreached('client'), PROMPT_SECONDS * 1000)
  }

  async answer(offer: string): Promise<string> {
    const { serverKey } = this.options
    const answer = await this.links.client.answer(withoutCandidates(withoutIdentity(offer)))
    return withIdentity(answer, serverToken(serverKey), serverKey)
  }

  /** First gives each end this long to receive what is on its way. */
  close(drainMs: number = 0): Promise<void> {
    clearTimeout(this.deadline)
    this.dialling.abort()
    const close = async (link: Link | null): Promise<void> => {
      await link?.drain(drainMs)
      await link?.close()
    }
    const closed = Promise.all(Object.values(this.links).map(close)).then(this.options.onClosed)
    this.closing ??= closed
    return closed
  }

  private createLink(end: End, address: string, allows: LinkOptions['allows']): Link {
    return this.options.createLink({
      address,
      allows,
      tap: end === 'client' ? this.context.tap : null,
      onMessage: (channel, message) => this.receive(end, channel, message),
      onSent: () => this.regulate(OTHER_END[end]),
      onEnd: (cause) => this.ended(end, cause),
    })
  }

  private receive(from: End, channel: Channel, message: Buffer): void {
    if (this.closing !== null || message.length === 0) return
    if (!this.isPlaying) {
      if (!this.options.onPlaying()) return void this.close()
      this.isPlaying = true
      // Not sooner, since the player may have been reading the trust prompt.
      this.dial().catch(() => this.unanswered())
    }
    this.heldBytes[from] += message.length + FRAGMENT_COST
    if (this.heldBytes[from] + (this.links[OTHER_END[from]]?.queuedBytes ?? 0) > mostHeldBytes()) {
      return this.fail(SAY.holdsTooMuch(from))
    }
    if (this.early === null) this.gather(from, channel, message)
    else this.early.push([channel, message])
  }

  private gather(from: End, channel: Channel, message: Buffer): void {
    if (channel === 'unreliable') return this.pass(from, channel, [message])
    this.fragments[from].push(message)
    if (message[0] === 0) this.pass(from, channel, this.fragments[from].splice(0))
  }

  /** The messages of one batch stay as they are, unless the batch has changed or one is too long for the receiver. */
  private pass(from: End, channel: Channel, messages: readonly Buffer[]): void {
    const link = this.links[OTHER_END[from]]
    if (link === null) return
    for (const { length } of messages) this.heldBytes[from] -= length + FRAGMENT_COST
    const batch = joined(messages)
    const passed = channel === 'reliable' ? this.join.from(from, batch) : batch
    const fits = messages.every(({ length }) => length <= link.longestMessage)
    const outgoing = passed === batch && fits ? messages : cut(passed, link.longestMessage)
    if (outgoing === null)
      return this.fail(`a batch of ${passed.length} bytes is more than the ${OTHER_END[from]} can take`)
    // Only the reliable channel has fragments.
    for (const message of outgoing) link.send(outgoing.length > 1 ? 'reliable' : channel, message)
    this.regulate(from)
  }

  private regulate(from: End): void {
    const queued = this.links[OTHER_END[from]]?.queuedBytes ?? 0
    if (queued > LIMITS.proxyQueueBytes) this.links[from]?.pause(true)
    if (queued < LIMITS.proxyQueueBytes / 2) this.links[from]?.pause(false)
  }

  private async dial(): Promise<void> {
    const { server } = this.context
    const { path, claims } = this.options
    clearTimeout(this.deadline)
    this.deadline = setTimeout(
      () => (this.early === null ? this.unreached('server') : this.unanswered()),
      DIAL_SECONDS * 1000,
    )
    const socket = await connectTo(server, this.dialling.signal)
    const link = this.createLink('server', socket.localAddress ?? '', (address) =>
      isServerAddress(address, server.address),
    )
    this.links.server = link
    const offer = withIdentity(await link.offer(), offlineToken(claims ?? NAMELESS, this.asClient), this.asClient)
    const { status, body } = await ask(socket, server, path, offer)
    const answer = body.toString().trim()
    if (!answer.startsWith('v=')) return this.refused(status, answer)
    if (verifyIdentity(answer) === 'invalid') return this.fail("the server's identity has not signed its answer")
    try {
      await link.accept(withServerCandidates(withoutIdentity(answer), server.address))
    } catch (error) {
      return this.fail(`the server's answer cannot be used: ${(error as Error).message}`)
    }
    const { early } = this
    this.early = null
    for (let next; (next = early?.shift()) !== undefined;) this.gather('client', ...next)
  }

  private ended(end: End, cause: 'closed' | 'silent'): void {
    if (this.closing !== null) return
    if (cause === 'silent' && !this.links[end]?.hasOpened) return this.unreached(end)
    if (cause === 'silent') return this.fail(SAY.silent(end))
    if (end === 'server') this.join.serverClosed()
    void this.close(DRAIN_MS)
  }

  private refused(status: number, text: string): void {
    const reply = `HTTP ${status}, ${quote(text)}`
    if (!IDENTITY_REFUSED.test(text) && status !== 401 && status !== 403)
      return this.fail(`the server refused the offer (${reply})`)
    const advice = `let it allow offline players (${ALLOW_OFFLINE}), and set allow-list=false`
    this.fail(`the server refused the proxy's self-signed identity (${reply}); ${advice}`)
  }

  private unanswered(): void {
    if (this.closing === null) this.context.reportUnanswered('NetherNet')
    void this.close()
  }

  private unreached(end: End): void {
    if (this.links[end]?.hasOpened) return
    const address = end === 'client' ? this.options.proxy.address : this.context.server.address
    const setting = end === 'client' ? "give --listen this machine's" : 'name the server by its'
    const advice = isLoopback(address)
      ? `its WebRTC may not use loopback, so ${setting} LAN address`
      : 'let UDP through the firewall, on any port'
    this.fail(`no WebRTC connection came about with the ${end}; ${advice}`)
  }

  private fail(cause: string): void {
    if (this.closing === null) this.context.say(SAY.givenUp(this.options.client, cause))
    void this.close()
  }
}
