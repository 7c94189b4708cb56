import { LIMITS } from '../../support/limits.ts'
import type { ClearBatch } from '../clear-batch.ts'
import type { GameConnection } from '../game-connection.ts'
import { JoinFailure } from '../join-failure.ts'
import { describeEnding, enderOf, mostHeldBytes, type LinkEnding, type Role } from '../link.ts'
import { Queue } from '../queue.ts'
import { deferred } from '../waiting.ts'
import type { BatchEdit } from './batch-edit.ts'
import { LoginWatch } from './login-watch.ts'
import { RelayMonitor, type MonitorOptions, type RelayEnding, type RelayEnds } from './monitor.ts'

const OTHER: Readonly<Record<Role, Role>> = { client: 'server', server: 'client' }
/** How long an end gets to receive the last batches: after the other end has left, and when the proxy stops. */
const DRAIN_MS = { left: 10_000, stopped: 1000 } as const
/** The bytes of memory counted for each queued batch, on top of its payload. */
const EARLY_BATCH_COST = 256

export interface RelayOptions extends MonitorOptions {
  dialServer(signal: AbortSignal): Promise<GameConnection>
  readonly edit?: BatchEdit | undefined
  readonly isSignedIn: boolean
  /** The client's join has failed, or is stuck, at a step. */
  onJoinFailure(failure: JoinFailure): void
}

/** Passes one player's batches between the client's connection and one to the server. */
export class Relay {
  /** Resolves when both connections are closed. */
  readonly finished: Promise<void>
  private readonly ends: RelayEnds
  private readonly login: LoginWatch
  private readonly monitor: RelayMonitor
  private readonly dialling = new AbortController()
  /** What the client sends while the server is being dialled. */
  private readonly early = new Queue<ClearBatch>()
  private earlyBytes = 0
  /** What the edit returned for the latest batch of each end. */
  private readonly editing: Record<Role, unknown> = { client: undefined, server: undefined }
  /** Resolves with the first event that ends the relay. */
  private readonly ending = deferred<RelayEnding>()
  private readonly stopped = deferred<undefined>()

  constructor(
    client: GameConnection,
    private readonly options: RelayOptions,
  ) {
    this.ends = { client, server: null }
    this.login = new LoginWatch(client, options.say, options.onJoinFailure, options.isSignedIn)
    this.monitor = new RelayMonitor(this.ends, options)
    this.attach('client', client)
    this.finished = this.run()
  }

  stop(commandStatus?: number): void {
    this.monitor.commandStatus = commandStatus
    this.ending.resolve({ ended_by: 'proxy', cause: 'stopped', reason: 'record was stopped' })
    this.stopped.resolve(undefined)
  }

  private async run(): Promise<void> {
    const dialled = this.dial()
    const first = await this.ending.promise
    this.dialling.abort()
    await dialled
    await Promise.race([Promise.all(Object.values(this.editing)), this.stopped.promise])
    this.login.end(first.ended_by === 'server' && first.cause === 'closed')
    const { cause } = await this.monitor.end(first)
    const closeBoth = (drainMs: number): Promise<unknown> =>
      Promise.all(Object.values(this.ends).map((connection) => connection?.close(drainMs)))
    void this.stopped.promise.then(() => closeBoth(DRAIN_MS.stopped))
    await closeBoth(cause === 'closed' || cause === 'unreachable' ? DRAIN_MS.left : DRAIN_MS.stopped)
  }

  private async dial(): Promise<void> {
    try {
      this.ends.server = await this.options.dialServer(this.dialling.signal)
    } catch (error) {
      if (!(error instanceof JoinFailure)) throw error
      if (this.dialling.signal.aborted) return
      this.options.onJoinFailure(error)
      return this.ending.resolve({ ended_by: 'proxy', cause: 'dial_failed', reason: error.summary })
    }
    this.attach('server', this.ends.server)
    this.monitor.connected()
    this.earlyBytes = 0
    for (let batch; (batch = this.early.shift()) !== undefined;) this.pass('client', batch)
  }

  private attach(role: Role, connection: GameConnection): void {
    const pass = (batch: ClearBatch): void => this.pass(role, batch)
    const { edit } = this.options
    connection.onBatch = edit === undefined ? pass : (batch) => (this.editing[role] = edit(role, batch, pass))
    connection.link.onSent = () => this.applyBackpressure(OTHER[role])
    void connection.link.ended.then((ending) => this.ended(role, ending))
  }

  private pass(from: Role, batch: ClearBatch): void {
    const receiver = this.ends[OTHER[from]]
    if (receiver === null) {
      this.early.push(batch)
      this.earlyBytes += batch.payload.length + EARLY_BATCH_COST
    } else {
      this.login.see(from, batch)
      this.monitor.see(from, batch)
      receiver.send(batch)
    }
    this.applyBackpressure(from)
  }

  /** Slows a sender down while the other end's queue is long. */
  private applyBackpressure(sender: Role): void {
    const queued = this.ends[OTHER[sender]]?.link.queuedBytes ?? this.earlyBytes
    if (queued > mostHeldBytes()) this.ended(sender, 'overflow')
    else if (queued > LIMITS.proxyQueueBytes) this.ends[sender]?.link.pause(true)
    else if (queued < LIMITS.proxyQueueBytes / 2) this.ends[sender]?.link.pause(false)
  }

  private ended(role: Role, cause: LinkEnding): void {
    this.ending.resolve({ ended_by: enderOf(cause, role), cause, reason: describeEnding(cause, role) })
  }
}
