import { Trouble } from '../support/trouble.ts'
import { checkOptions, type OptionKinds } from './arguments.ts'
import { rethrowFromBundle } from './bundle-errors.ts'
import type { Bytes } from './options.ts'
import type { EditOptions } from './replay.ts'

export interface RecordOptions extends EditOptions {
  /** Where to write the capture. Without it, the capture is kept in memory. */
  readonly file?: string | undefined
  /** Replace that file if it exists. */
  readonly force?: boolean | undefined
  /** `PORT` or `ADDRESS:PORT`. The default is any free port of loopback. */
  readonly listen?: string | number | undefined
  /** Pass RakNet's datagrams untouched. */
  readonly forward?: boolean | undefined
  /** False turns the client's blob cache off, so that a replay of the capture lacks no blobs. */
  readonly cache?: boolean | undefined
  /** First wait up to this many seconds for the server to answer. */
  readonly wait?: number | undefined
  /** Hears each sentence that the command would write to standard error about a join or a connection. */
  readonly onNotice?: ((message: string) => void) | undefined
}

export interface RunningRecording {
  /** Where a client on this machine joins. */
  readonly host: string
  readonly port: number
  /** Disconnects every end, and gives the capture as `check`, `diff` and `dissect` take it: the file's path, or bytes. */
  stop(): Promise<string | Bytes>
}

const RECORD_OPTIONS: OptionKinds<RecordOptions> = {
  file: 'a string',
  force: 'true or false',
  listen: 'a string or a number',
  forward: 'true or false',
  drop: 'a string',
  set: 'a list of strings',
  pace: 'a number',
  cache: 'true or false',
  wait: 'a number',
  onNotice: 'a function',
}

/**
 * Starts the proxy of `bedshark record` in front of the server at `HOST` or `HOST:PORT`.
 * It rejects with Trouble if an option is wrong, the port is in use, or the file exists.
 */
export async function record(server: string, options: RecordOptions = {}): Promise<RunningRecording> {
  checkOptions('record', options, RECORD_OPTIONS)
  if (typeof server !== 'string') throw new Trouble('record takes the server as a string, HOST or HOST:PORT')
  const { file: path, force = false, listen = 0, forward = false, wait, onNotice: say = () => {} } = options
  if (wait !== undefined && !(wait > 0)) throw new Trouble("record's option wait takes a number of seconds above 0")
  const { startRecorder, CaptureSink } = await import('./recording/recorder.ts')
  let sink!: InstanceType<typeof CaptureSink>
  const settings = { server, listen: String(listen), path, force, forward, waitSeconds: wait, edits: options, say }
  const { nearest, warning, proxy } = await startRecorder(settings, (file) => {
    sink = new CaptureSink(file, true)
    return (blocks) => sink.push(blocks)
  }).catch(rethrowFromBundle)
  if (warning !== null) say(warning)
  proxy.prepare()

  const stop = async (): Promise<string | Bytes> => {
    await proxy.stop()
    // A recording is never empty, since it starts with the file's header.
    return (await sink.finish().catch(rethrowFromBundle)) as string | Bytes
  }
  let stopping: Promise<string | Bytes> | undefined
  return { host: nearest.address, port: nearest.port, stop: () => (stopping ??= stop()) }
}
