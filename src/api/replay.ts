import type { BisectResult, ReplayedJoin } from '../replay/result.ts'
import { Trouble } from '../support/trouble.ts'
import { checkOptions, READ_OPTIONS, type OptionKinds } from './arguments.ts'
import { rethrowFromBundle } from './bundle-errors.ts'
import { check } from './check.ts'
import type { Bytes, ReadOptions, Source } from './options.ts'

/** Where a client on this machine joins the played server. */
export interface ReplayAddress {
  readonly host: string
  readonly port: number
}

export interface EditOptions {
  /** A display filter. The packets that match are not sent. */
  readonly drop?: string | undefined
  /** The fields to change, each as `PACKET.FIELD=VALUE`. */
  readonly set?: readonly string[] | undefined
  /** Send one packet at a time, this many milliseconds apart. */
  readonly pace?: number | undefined
}

export interface ReplayOptions extends ReadOptions, EditOptions {
  /** Play the recorded client against the server at `HOST` or `HOST:PORT`. */
  readonly to?: string | undefined
  /** Play the recorded server at `PORT` or `ADDRESS:PORT`. With `client` and no `to`, the default is any free port. */
  readonly listen?: string | number | undefined
  /**
   * Joins the played server, once for each trial. The client has failed if this throws or returns a number other than 0.
   * `signal` says that the replay wants it to stop.
   */
  readonly client?: ((server: ReplayAddress & { readonly signal: AbortSignal }) => unknown) | undefined
  /** A display filter. Only the connections with a record that matches are played. */
  readonly filter?: string | undefined
  readonly transport?: 'raknet' | 'nethernet' | undefined
  /** 2 is twice the recorded pace, and Infinity has no pauses. */
  readonly speed?: number | undefined
  /** Seconds to wait for the server to answer. */
  readonly wait?: number | undefined
  /** Seconds that the other end may take over a step. */
  readonly timeout?: number | undefined
  /** Seconds to watch the other end after the last packet. */
  readonly linger?: number | undefined
  /** Find the smallest set of packets that causes the failure. */
  readonly bisect?: boolean | undefined
  /** Where to write the new capture. Without it, the capture is kept in memory. */
  readonly file?: string | undefined
  /** Replace that file if it exists. */
  readonly force?: boolean | undefined
  readonly onListening?: ((server: ReplayAddress) => void) | undefined
  /** Called with each message that the command would write to standard error. */
  readonly onNotice?: ((message: string) => void) | undefined
}

export interface ReplayResult {
  /** With `bisect`, it is `pass` if the failure does not repeat. */
  readonly status: 'pass' | 'fail'
  /** With `bisect`, these are the joins of the first trial. */
  readonly joins: readonly ReplayedJoin[]
  /** What `client` ended with: 0, the number that it returned, or 1 if it threw. Null if there is none. */
  readonly clientStatus: number | null
  /** The new capture, as `check`, `diff` and `dissect` take it: the file's path, or bytes. Null if `bisect` found nothing. */
  readonly capture: string | Bytes | null
  readonly bisect: BisectResult | null
}

const REPLAY_OPTIONS: OptionKinds<ReplayOptions> = {
  ...READ_OPTIONS,
  to: 'a string',
  listen: 'a string or a number',
  client: 'a function',
  filter: 'a string',
  transport: 'a string',
  speed: 'a number',
  drop: 'a string',
  set: 'a list of strings',
  pace: 'a number',
  wait: 'a number',
  timeout: 'a number',
  linger: 'a number',
  bisect: 'true or false',
  file: 'a string',
  force: 'true or false',
  onListening: 'a function',
  onNotice: 'a function',
}

/**
 * Plays one end of a recording to a live end, as `bedshark replay` does. With `listen` and no `client`, it serves until
 * `signal` aborts, and then resolves. It rejects with Trouble if an option is wrong, the recording cannot be played,
 * or the server does not answer. It also rejects if the recording ends early and the part that was read passes.
 */
export async function replay(source: Source, options: ReplayOptions): Promise<ReplayResult> {
  checkOptions('replay', options, REPLAY_OPTIONS)
  const { to, listen, client, bisect, signal } = options
  const runClient = async (server: ReplayAddress & { readonly signal: AbortSignal }): Promise<number> => {
    try {
      const status = await client?.(server)
      return typeof status === 'number' ? status : 0
    } catch (error) {
      if (!server.signal.aborted) options.onNotice?.(`the client threw: ${(error as Error)?.message ?? error}`)
      return 1
    }
  }
  let cutShort: string | undefined
  const onCutShort = (reason: string): void => void (cutShort = reason)
  try {
    const result = await runReplay(source, { ...options, keepsCapture: true, client: client && runClient, onCutShort })
    if (cutShort !== undefined && result.status === 'pass') throw new Trouble(cutShort)
    return result
  } finally {
    if (to !== undefined || listen === undefined || client !== undefined || bisect) signal?.throwIfAborted()
  }
}

/** @internal What the command adds to the options. */
export interface ReplayJob extends ReplayOptions {
  readonly client?: ((server: ReplayAddress & { readonly signal: AbortSignal }) => Promise<number>) | undefined
  /** With no file, the capture is kept in memory. */
  readonly keepsCapture: boolean
  readonly frameLimit?: number | undefined
  readonly raknetPorts?: readonly number[] | undefined
  onJoin?(join: ReplayedJoin): void
  /** The recording could not be read to its end. Its start is played, but that cannot prove a pass. */
  onCutShort?(reason: string): void
}

/** @internal The replayer is a separate bundle, so that other calls do not have to load it. */
export async function runReplay(source: Source, job: ReplayJob): Promise<ReplayResult> {
  const { replayer } = await import('./replaying/replayer.ts')
  return replayer(source, job, () => suspectsIn(source, job)).catch(rethrowFromBundle)
}

/** The record numbers of the packets that `check` suspects. Standard input and streams cannot be read again for them. */
async function suspectsIn(source: Source, { keys, gameVersion, schema, signal }: ReplayJob): Promise<number[]> {
  if (Symbol.asyncIterator in Object(source) || [source].flat().includes('-')) return []
  const { endings } = await check(source, { keys, gameVersion, schema, signal })
  return endings.flatMap(({ suspects }) => suspects.map(({ record }) => record))
}
