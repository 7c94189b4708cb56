import type { RemoteInfo, Socket } from 'node:dgram'
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import { endpoint } from '../../model/address.ts'
import { LIMITS } from '../../support/limits.ts'
import { addressSeenBy } from '../addresses.ts'
import { SAY, type ProxyContext, type Service } from '../context.ts'
import { STAGE, Visit } from './visit.ts'

const TICK_MS = 10
const DRAIN_MS = 1000

/** The RakNet half of the proxy. With `isForwarding`, datagrams pass as they are; otherwise messages do. */
export class RakNetService implements Service {
  private readonly visits = new Map<string, Visit>()
  /** Those that have heard something in this turn of the event loop. One flush then acknowledges all of it. */
  private readonly active = new Set<Visit>()
  private readonly timer = setInterval(() => this.tick(), TICK_MS)
  private isStopped = false

  constructor(
    private readonly context: ProxyContext,
    sockets: readonly Socket[],
    private readonly isForwarding: boolean,
  ) {
    for (const socket of sockets) socket.on('message', (datagram, from) => this.receive(socket, datagram, from))
  }

  async stop(): Promise<void> {
    const deadline = performance.now() + DRAIN_MS
    // The first wait lets in what a client sent just before it exited.
    do await sleep(5 * TICK_MS)
    while (performance.now() < deadline && ![...this.visits.values()].every(({ isDrained }) => isDrained))
    this.isStopped = true
    clearInterval(this.timer)
    for (const visit of this.visits.values()) visit.sayGoodbye(performance.now())
    await nextTurn()
    for (const visit of this.visits.values()) visit.close()
  }

  private receive(socket: Socket, datagram: Buffer, { address, port }: RemoteInfo): void {
    // Nothing can be sent to port 0.
    if (this.isStopped || port === 0) return
    const now = performance.now()
    const key = `${address} ${port}`
    const known = this.visits.get(key)
    const visit = known === undefined || known.isClosed ? this.admit(key, socket, address, port, now) : known
    const { stage } = visit
    visit.fromClient(datagram, now)
    if (visit.stage === STAGE.playing && stage !== STAGE.playing) this.seat(visit)
  }

  private admit(key: string, socket: Socket, address: string, port: number, now: number): Visit {
    const strangers = [...this.visits].filter(([, { stage }]) => stage !== STAGE.playing)
    if (strangers.length >= LIMITS.proxiedStrangers) {
      const [evicted, visit] = strangers.reduce((a, b) => (isAhead(a[1], b[1]) ? b : a))
      visit.close()
      this.visits.delete(evicted)
    }
    const bound = socket.address()
    const proxy = endpoint(addressSeenBy(address, bound.address), bound.port)
    const { context, isForwarding } = this
    const onActivity = (): void => this.flushSoon(visit)
    const visit = new Visit(context, { client: endpoint(address, port), proxy, socket, isForwarding, onActivity }, now)
    this.visits.set(key, visit)
    return visit
  }

  /** A connection that has ended is kept for a while, to acknowledge its retransmissions, unless its place is needed. */
  private seat(newcomer: Visit): void {
    const players = [...this.visits.values()].filter(({ stage, isClosed }) => stage === STAGE.playing && !isClosed)
    if (players.length <= LIMITS.proxiedPlayers) return
    const ended = players.find(({ isOver }) => isOver)
    if (ended === undefined) this.context.say(SAY.full())
    ;(ended ?? newcomer).close()
  }

  private flushSoon(visit: Visit): void {
    if (this.active.size === 0) {
      setImmediate(() => {
        const active = [...this.active]
        this.active.clear()
        for (const each of active) each.flush(performance.now())
      })
    }
    this.active.add(visit)
  }

  private tick(): void {
    for (const [key, visit] of this.visits) {
      if (visit.isClosed) this.visits.delete(key)
      // After the sockets have been read, or a pause of this process would look like loss and silence.
      else this.flushSoon(visit)
    }
  }
}

function isAhead(visit: Visit, other: Visit): boolean {
  return (visit.stage - other.stage || visit.heardAt.client - other.heardAt.client) > 0
}
