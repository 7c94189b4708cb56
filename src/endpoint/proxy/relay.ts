import { LIMITS } from '../../support/limits.ts'
import type { ClearBatch } from '../clear-batch.ts'
import type { GameConnection } from '../game-connection.ts'
import { describeEnding, DialFailure, mostHeldBytes, type LinkEnding, type Role } from '../link.ts'
import { Queue } from '../queue.ts'
import { deferred } from '../waiting.ts'
import { LoginWatch } from './login-watch.ts'

const OTHER: Readonly<Record<Role, Role>> = { client: 'server', server: 'client' }
/** How long an end has to take the last batches, after the other end has left and when the proxy stops. */
const DRAIN_MS = { left: 10_000, stopped: 1000 } as const

/** What a waiting batch costs besides its payload. */
const EARLY_BATCH_COST = 256

/** Stands between the two ends of one relay. It passes each batch on, changed or not, now, later or never. */
export type BatchEdit = (from: Role, batch: ClearBatch, pass: (batch: ClearBatch) => void) => void

export interface RelayOptions {
  dialServer(signal: AbortSignal): Promise<GameConnection>
  readonly edit?: BatchEdit | undefined
  say(message: string): void
  /** The server did not answer on the client's transport. */
  onUnanswered(): void
}

/** Passes one player's batches between the client's connection and one to the server. */
export class Relay {
  /** Resolves when both connections are closed. */
  readonly finished: Promise<void>
  private readonly ends: { readonly client: GameConnection; server: GameConnection | null }
  private readonly login: LoginWatch
  private readonly dialling = new AbortController()
  /** What the client sends while the server is being dialled. */
  private readonly early = new Queue<ClearBatch>()
  private earlyBytes = 0
  private readonly over = deferred<undefined>()
  private drainMs: number | null = null

  constructor(
    client: GameConnection,
    private readonly options: RelayOptions,
  ) {
    this.ends = { client, server: null }
    this.login = new LoginWatch(client, options.say)
    this.attach('client', client)
    this.finished = Promise.all([this.dial(), this.over.promise]).then(() => this.closeBoth())
  }

  stop(): void {
    this.finish(DRAIN_MS.stopped)
  }

  private async dial(): Promise<void> {
    try {
      this.ends.server = await this.options.dialServer(this.dialling.signal)
    } catch (error) {
      if (!(error instanceof DialFailure)) throw error
      if (this.drainMs === null && error.isUnanswered) this.options.onUnanswered()
      return this.giveUp(error.message)
    }
    this.attach('server', this.ends.server)
    this.earlyBytes = 0
    for (let batch; (batch = this.early.shift()) !== undefined;) this.ends.server.send(batch)
  }

  private attach(role: Role, connection: GameConnection): void {
    const pass = (batch: ClearBatch): void => this.pass(role, batch)
    const { edit } = this.options
    connection.onBatch = edit === undefined ? pass : (batch) => edit(role, batch, pass)
    connection.link.onSent = () => this.regulate(OTHER[role])
    void connection.link.ended.then((ending) => this.ended(role, ending))
  }

  private pass(from: Role, batch: ClearBatch): void {
    const receiver = this.ends[OTHER[from]]
    this.login.see(from, batch)
    receiver?.send(batch)
    if (receiver === null) {
      this.early.push(batch)
      this.earlyBytes += batch.payload.length + EARLY_BATCH_COST
    }
    this.regulate(from)
  }

  /** Slows a sender down while the other end's queue is long. */
  private regulate(sender: Role): void {
    const queued = this.ends[OTHER[sender]]?.link.queuedBytes ?? this.earlyBytes
    if (queued > mostHeldBytes()) this.ended(sender, 'overflow')
    else if (queued > LIMITS.proxyQueueBytes) this.ends[sender]?.link.pause(true)
    else if (queued < LIMITS.proxyQueueBytes / 2) this.ends[sender]?.link.pause(false)
  }

  private ended(role: Role, ending: LinkEnding): void {
    if (ending !== 'closed') return this.giveUp(describeEnding(ending, role))
    if (role === 'server' && this.drainMs === null) this.login.serverClosed()
    this.finish(DRAIN_MS.left)
  }

  private giveUp(reason: string): void {
    if (this.drainMs === null) this.options.say(`dropped ${this.ends.client.link.peer.text}: ${reason}`)
    this.finish(DRAIN_MS.stopped)
  }

  private finish(drainMs: number): void {
    this.drainMs = Math.min(drainMs, this.drainMs ?? Infinity)
    this.dialling.abort()
    this.over.resolve(undefined)
    void this.closeBoth()
  }

  private async closeBoth(): Promise<void> {
    await Promise.all(Object.values(this.ends).map((connection) => connection?.close(this.drainMs ?? 0)))
  }
}
