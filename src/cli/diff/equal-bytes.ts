// The quick answer for two captures of the same traffic. It decodes no body, which is most of the work of a comparison.
import { hash } from 'node:crypto'
import type { Both } from '../../analysis/diff/both.ts'
import { isRegularFile } from '../../input/files/input.ts'
import { ByteWriter } from '../../output/byte-writer.ts'
import type { Terminal } from '../terminal.ts'
import { FileSource, type PacketListener, type SourceOptions } from './file-source.ts'

/** Thrown through both readings to stop them. */
const UNEQUAL = Symbol('unequal')
/** Copying a chunk takes as long as hashing it. */
const LONGEST_COPIED = 1024

/**
 * Reads both files at once, and gives them if their game packets have the same bytes in the same order. Otherwise it
 * gives null at the first block that differs. For two runs that is the first, because their Logins differ.
 */
export async function readIfEqual(
  paths: Both<string>,
  options: SourceOptions,
  terminal: Terminal,
): Promise<Both<FileSource> | null> {
  if (!isRegularFile(paths.a) || !isRegularFile(paths.b)) return null
  const digests: string[] = []
  let isEqual = true

  async function read(path: string): Promise<{ source: FileSource; length: number }> {
    let blocks = 0
    const out = new ByteWriter((block) => {
      const digest = hash('sha256', block)
      isEqual &&= (digests[blocks++] ??= digest) === digest
    })
    const onPacket: PacketListener = ({ side, channel, bytes, stored }, isSelected) => {
      isEqual &&= stored === undefined && side?.direction !== null
      if (!isEqual) throw UNEQUAL
      out.integer(side?.connection.number ?? 0)
      out.text(side?.direction ?? '')
      out.integer(bytes.length)
      out.text(channel ?? ' ')
      out.byte(Number(isSelected))
      if (bytes.length > LONGEST_COPIED) out.text(hash('sha256', bytes))
      else out.bytes(bytes)
    }
    const source = new FileSource(path, options, false)
    await source.read(terminal, onPacket).catch((error) => error === UNEQUAL || Promise.reject(error))
    out.flush()
    return { source, length: out.position }
  }

  const [a, b] = await Promise.all([read(paths.a), read(paths.b)])
  return isEqual && a.length === b.length && a.length > 0 ? { a: a.source, b: b.source } : null
}
