// NetherNet's direct join on libwebrtc and on libdatachannel. Load this only inside a network namespace.
import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { createRequire } from 'node:module'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { assert, asserted, Inbox, Key, PLAYER, type Carrier } from '../../endpoint/mock-game.ts'

const load = createRequire(import.meta.url)
const [RELIABLE, UNRELIABLE] = ['ReliableDataChannel', 'UnreliableDataChannel']

export interface PeerOptions {
  stack: keyof typeof STACKS
  host: string
  port: number
  /** Of what this end sends, and with libdatachannel of what it takes. */
  longestMessage?: number
  /** Adds candidates at addresses that nobody named. */
  decoys?: boolean
  /** Is shown the other end's description. */
  onDescription?(sdp: string): void
}

async function until(test: () => boolean): Promise<void> {
  while (!test()) await sleep(2)
}

interface Channel {
  isOpen(): boolean
  isOrdered?: boolean
  buffered(): number
  send(message: Buffer): void
}

const STACKS = {
  libwebrtc(adopt: (label: string, channel: Channel) => (message: Buffer) => void) {
    const connection = new (load('@roamhq/wrtc').RTCPeerConnection)({ iceServers: [], bundlePolicy: 'max-bundle' })
    const take = (channel) => {
      const isOpen = () => channel.readyState === 'open'
      const receive = adopt(channel.label, {
        isOpen,
        isOrdered: channel.ordered,
        buffered: () => channel.bufferedAmount,
        send: (message) => channel.send(message),
      })
      channel.onmessage = ({ data }) => receive(Buffer.from(data))
    }
    const describe = async (description) => {
      await connection.setLocalDescription(description)
      await until(() => connection.iceGatheringState === 'complete')
      return connection.localDescription.sdp as string
    }
    connection.ondatachannel = ({ channel }) => take(channel)
    return {
      async offer() {
        take(connection.createDataChannel(RELIABLE))
        take(connection.createDataChannel(UNRELIABLE, { ordered: false, maxRetransmits: 0 }))
        return describe(await connection.createOffer())
      },
      async answer(sdp: string) {
        await connection.setRemoteDescription({ type: 'offer', sdp })
        return describe(await connection.createAnswer())
      },
      accept: (sdp: string) => connection.setRemoteDescription({ type: 'answer', sdp }),
      close: () => connection.close(),
    }
  },

  libdatachannel(adopt: (label: string, channel: Channel) => (message: Buffer) => void, maxMessageSize: number) {
    const connection = new (load('node-datachannel').PeerConnection)('peer', { iceServers: [], maxMessageSize })
    const take = (channel) => {
      const receive = adopt(channel.getLabel(), {
        isOpen: () => channel.isOpen(),
        buffered: () => channel.bufferedAmount(),
        send: (message) => channel.sendMessageBinary(message),
      })
      channel.onMessage((data) => receive(Buffer.from(data)))
    }
    const gathered = async () => {
      await until(() => connection.gatheringState() === 'complete')
      return connection.localDescription().sdp as string
    }
    connection.onDataChannel(take)
    return {
      offer() {
        take(connection.createDataChannel(RELIABLE))
        take(connection.createDataChannel(UNRELIABLE, { unordered: true, maxRetransmits: 0 }))
        return gathered()
      },
      answer(sdp: string) {
        connection.setRemoteDescription(sdp, 'offer')
        return gathered()
      },
      accept: (sdp: string) => connection.setRemoteDescription(sdp, 'answer'),
      close: () => connection.close(),
    }
  },
}

const DECOYS = ['198.51.100.7', '2001:db8:7::7', 'decoy.local', 'decoy.example']
  .map((host, index) => `a=candidate:9${index} 1 udp 2147483000 ${host} 4000 typ host\r\n`)
  .join('')

export class Peer implements Carrier {
  readonly key = new Key()
  /** The claims of the other end's identity. */
  other: any
  onUnreliable: (batch: Buffer) => void = () => {}
  readonly channels = new Map<string, Channel>()
  readonly connection
  private readonly batches = new Inbox<Buffer>()
  private readonly longest: number

  constructor(private readonly options: PeerOptions) {
    const fragments: Buffer[] = []
    this.longest = options.longestMessage ?? 262_144
    this.connection = STACKS[options.stack]((label, channel) => {
      this.channels.set(label, channel)
      return (message) => {
        if (label === UNRELIABLE) return this.onUnreliable(message.subarray(1))
        if (fragments.length > 0 && message[0] !== fragments.at(-1)![0] - 1) throw new Error('the countdown is broken')
        fragments.push(message)
        if (message[0] === 0) this.batches.push(Buffer.concat(fragments.splice(0).map((bytes) => bytes.subarray(1))))
      }
    }, this.longest)
  }

  send(batch: Buffer): void {
    const size = this.longest - 1
    for (let left = Math.ceil(batch.length / size) - 1, at = 0; left >= 0; left--, at += size) {
      this.channels.get(RELIABLE)!.send(Buffer.concat([Buffer.of(left), batch.subarray(at, at + size)]))
    }
  }

  sendUnreliable(batch: Buffer): void {
    this.channels.get(UNRELIABLE)!.send(Buffer.concat([Buffer.of(0), batch]))
  }

  next(): Promise<Buffer> {
    return this.batches.next()
  }

  opened(): Promise<void> {
    return until(() => [...this.channels.values()].filter((channel) => channel.isOpen()).length === 2)
  }

  closed(): Promise<void> {
    return until(() => !this.channels.get(RELIABLE)!.isOpen())
  }

  outgoing(sdp: string, claims: object): string {
    return assert(this.options.decoys ? sdp.replace(/^a=candidate:/m, `${DECOYS}$&`) : sdp, this.key, claims)
  }

  incoming(sdp: string): string {
    this.options.onDescription?.(sdp)
    this.other = asserted(sdp)
    return sdp.replace(/^a=identity:.*\r\n/m, '')
  }
}

export async function dial(options: PeerOptions): Promise<Peer> {
  const { host, port } = options
  const ask = async (method: string, path: string, body?: string) =>
    text((await once(request({ host, port, method, path, agent: false }).end(body), 'response'))[0])
  const peer = new Peer(options)
  await ask('GET', '/v1/join')
  const offer = peer.outgoing(await peer.connection.offer(), { xname: PLAYER.displayName, xid: PLAYER.XUID })
  await peer.connection.accept(peer.incoming(await ask('POST', '/v1/join/12345678901234567890', offer)))
  await peer.opened()
  return peer
}

/** With `refusal`, every offer gets that body, as from Mojang's server. */
export async function listen(options: PeerOptions, serve: (peer: Peer) => void, refusal?: string): Promise<void> {
  const server = createServer(async (incoming, response) => {
    if (incoming.method === 'GET') return void response.end('{"name":"Test","protocol":2169}')
    if (refusal !== undefined) return void response.end(refusal)
    const peer = new Peer(options)
    response.end(peer.outgoing(await peer.connection.answer(peer.incoming(await text(incoming))), {}))
    await peer.opened()
    serve(peer)
  })
  await once(server.listen(options.port, options.host), 'listening')
}
