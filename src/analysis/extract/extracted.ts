import { createHash } from 'node:crypto'
import { createRequire } from 'node:module'
import type { PNG } from 'pngjs'

export type FileKind = 'skin' | 'cape' | 'animation' | 'geometry' | 'map' | 'form' | 'pack'

/** Where in the capture a file was complete. */
export interface FileOrigin {
  readonly frame: number
  readonly connection: number | null
}

export interface Extracted extends FileOrigin {
  readonly kind: FileKind
  /** Text from the capture, which is not yet safe as a file name. */
  readonly label: string
  readonly extension: 'png' | 'json' | 'zip' | 'wrong-hash.zip'
  /** Identifies the content, so that a repeated file is skipped before it is encoded. */
  readonly digest: string
  readonly bytes: () => Buffer
}

export interface Collector {
  file(extracted: Extracted): void
  note(message: string): void
  /** A note that also makes the command fail. */
  fail(message: string): void
  /** Something was sent, and cannot be saved. */
  leaveOut(what: string, reason: string): void
}

/** RGBA, in rows from the top. */
export interface Image {
  readonly width: number
  readonly height: number
  readonly pixels: Buffer
}

function sha256(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex')
}

export function fileOf(kind: FileKind, label: string, source: FileOrigin, bytes: Buffer): Extracted {
  const extension = kind === 'pack' ? 'zip' : 'json'
  return { ...source, kind, label, extension, digest: sha256(bytes), bytes: () => bytes }
}

export function imageOf(
  kind: FileKind,
  label: string,
  source: FileOrigin,
  { width, height, pixels }: Image,
): Extracted {
  const bytes = (): Buffer => {
    // pngjs is loaded here, since no other command needs it.
    const Png: typeof PNG = createRequire(import.meta.url)('pngjs').PNG
    return Png.sync.write(Object.assign(new Png(), { width, height, data: pixels }))
  }
  return { ...source, kind, label, extension: 'png', digest: `${width} ${sha256(pixels)}`, bytes }
}
