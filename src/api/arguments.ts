// Checks the arguments of a library call, and turns them into what the run loop takes.
import { statSync } from 'node:fs'
import { PassThrough, pipeline } from 'node:stream'
import type { ReadingOptions } from '../input/files/capture-reading.ts'
import { isRegularFile, openInputs, streamInput, type Input } from '../input/files/input.ts'
import { KeyFile } from '../input/files/key-files.ts'
import { readJsonFile } from '../input/files/whole-file.ts'
import { suggestion } from '../support/text.ts'
import { Trouble } from '../support/trouble.ts'
import type { ReadOptions, Source, VersionOptions } from './options.ts'

const BYTES_PER_CHUNK = 256 * 1024

/** What an option's value may be, in the words of the message that refuses another. */
const VALUE_KINDS = {
  'a string': (value: unknown) => typeof value === 'string',
  'a number': (value: unknown) => typeof value === 'number',
  'a string or a number': (value: unknown) => typeof value === 'string' || typeof value === 'number',
  'true or false': (value: unknown) => typeof value === 'boolean',
  'a list of strings': (value: unknown) => Array.isArray(value) && value.every((item) => typeof item === 'string'),
  'a function': (value: unknown) => typeof value === 'function',
  'an AbortSignal': (value: unknown) => value instanceof AbortSignal,
  /** For a value that the call checks by itself. */
  anything: () => true,
}

/** Every option of a call, with the kind of its value. */
export type OptionKinds<Options> = Readonly<Record<keyof Options, keyof typeof VALUE_KINDS>>

export const VERSION_OPTIONS: OptionKinds<VersionOptions> = { gameVersion: 'a string or a number', schema: 'a string' }

export const READ_OPTIONS: OptionKinds<ReadOptions> = {
  ...VERSION_OPTIONS,
  keys: 'a list of strings',
  reveal: 'true or false',
  signal: 'an AbortSignal',
  onProgress: 'a function',
}

/** Throws Trouble for an option that the call does not have, or for a value of the wrong kind. */
export function checkOptions<Options extends object>(
  call: string,
  options: Options,
  kinds: OptionKinds<Options>,
): void {
  if (typeof options !== 'object' || options === null) throw new Trouble(`${call} takes its options as an object`)
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(kinds, name)) {
      throw new Trouble(`${call} has no option "${name}"${suggestion(name, Object.keys(kinds))}`)
    }
    const kind = kinds[name as keyof Options]
    if (value !== undefined && !VALUE_KINDS[kind](value)) throw new Trouble(`${call}'s option ${name} takes ${kind}`)
  }
}

/** Reads the schema file, if one is named. */
export function readingOptionsOf({ keys, gameVersion, schema, reveal }: ReadOptions): ReadingOptions {
  return {
    keyFiles: keys?.map((path) => new KeyFile(path)),
    gameVersion: gameVersion?.toString(),
    schema: schema === undefined ? undefined : readSchema(schema),
    reveal,
  }
}

/** The last schema file that was read. `version` identifies the file and changes whenever the file does. */
let lastSchema: { readonly version: string; readonly content: unknown } | undefined

/**
 * Returns the same object as last time if the file has not changed. The compiled layouts are cached by that object, so
 * a program that calls `encode` or `decode` for each packet compiles them once.
 */
export function readSchema(path: string): unknown {
  if (!isRegularFile(path)) return readJsonFile(path)
  const { dev, ino, size, ctimeNs } = statSync(path, { bigint: true })
  const version = [dev, ino, size, ctimeNs].join()
  if (lastSchema?.version !== version) lastSchema = { version, content: readJsonFile(path) }
  return lastSchema.content
}

export function openSource(source: Source, signal?: AbortSignal): Input {
  signal?.throwIfAborted()
  const paths = typeof source === 'string' ? [source] : source
  if (Array.isArray(paths) && paths.length > 0 && VALUE_KINDS['a list of strings'](paths)) {
    return openInputs(paths, signal)
  }
  const isBytes = ArrayBuffer.isView(source)
  if (!isBytes && !(Symbol.asyncIterator in Object(source))) {
    throw new Trouble('the input must be a path, a list of paths, bytes or a stream')
  }
  const chunks = isBytes ? sliced([source], BYTES_PER_CHUNK) : (source as AsyncIterable<Uint8Array>)
  // The pipeline's errors reach whoever reads its last stream, also while the source is silent.
  const abortable = signal === undefined ? chunks : pipeline(chunks, new PassThrough({ signal }), () => {})
  return streamInput(isBytes ? 'the bytes' : 'the stream', abortable, !isBytes)
}

/** The same input, with no chunk larger than `size`. */
export function inChunksOf(size: number, input: Input): Input {
  const parts = input.parts?.map((part) => inChunksOf(size, part))
  return { ...input, chunks: sliced(input.chunks, size), ...(parts && { parts }) }
}

async function* sliced<Bytes extends Uint8Array>(
  chunks: AsyncIterable<Bytes> | Bytes[],
  size: number,
): AsyncGenerator<Bytes> {
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += size) yield chunk.subarray(at, at + size) as Bytes
  }
}
