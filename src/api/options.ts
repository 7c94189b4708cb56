// The options that the library's calls share. Like all public types, they need no types but the language's own.

/** A path, several paths that are read as one capture, a file's bytes, or a stream of them. */
export type Source = string | readonly string[] | Uint8Array | AsyncIterable<Uint8Array>

/** A Buffer. Its type is Uint8Array in a project that does not have Node's types. */
export type Bytes = typeof globalThis extends { Buffer: { alloc(size: number): infer Made } } ? Made : Uint8Array

export interface VersionOptions {
  /** A version such as `1.21.50`, or a protocol number, for input that states none. */
  readonly gameVersion?: string | number | undefined
  /** The path of a minecraft-data `protocol.json`, for a release newer than bedshark's. */
  readonly schema?: string | undefined
}

export interface Progress {
  /** The input that is being read. */
  readonly name: string
  readonly frames: number
  /** From 0 to 1. Null for a stream, whose size is not known. */
  readonly fraction: number | null
}

export interface ReadOptions extends VersionOptions {
  /** Paths of key logs or PEM private keys. With none, the `.keys` file beside the capture is used. */
  readonly keys?: readonly string[] | undefined
  /** Show credentials. */
  readonly reveal?: boolean | undefined
  /** Stops the call, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined
  /** Called about five times a second while an input is read. */
  readonly onProgress?: ((progress: Progress) => void) | undefined
}
