// Builds capture files of every variant from the pcap and pcapng drafts.
import { CaptureReader } from '../../../src/input/capture/capture-reader.ts'
import type { Frame } from '../../../src/model/origin.ts'
import { Trouble } from '../../../src/support/trouble.ts'

export type ByteOrder = 'LE' | 'BE'

function numbers(order: ByteOrder) {
  const write = (size: number, value: number | bigint) => {
    const bytes = Buffer.from(
      BigInt.asUintN(8 * size, BigInt(value))
        .toString(16)
        .padStart(2 * size, '0'),
      'hex',
    )
    return order === 'LE' ? bytes.reverse() : bytes
  }
  const ofSize = (size: number) => (value: number | bigint) => write(size, value)
  return { u16: ofSize(2), u32: ofSize(4), u64: ofSize(8) }
}

export function classicPcap(order: ByteOrder, magic: number, linkType: number) {
  const { u16, u32 } = numbers(order)
  const extra = Buffer.alloc(magic === 0xa1b2cd34 ? 8 : 0)
  return {
    header: Buffer.concat([u32(magic), u16(2), u16(4), u32(0), u32(0), u32(65_535), u32(linkType)]),
    record: (seconds: number, fraction: number, bytes: Buffer, wireLength = bytes.length) =>
      Buffer.concat([u32(seconds), u32(fraction), u32(bytes.length), u32(wireLength), extra, bytes]),
  }
}

export function pcapng(order: ByteOrder) {
  const { u16, u32, u64 } = numbers(order)
  const pad = (bytes: Buffer) => Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3)])
  const option = (code: number, value: Buffer) => Buffer.concat([u16(code), u16(value.length), pad(value)])
  const block = (type: number, ...parts: Buffer[]) => {
    const body = pad(Buffer.concat(parts))
    return Buffer.concat([u32(type), u32(body.length + 12), body, u32(body.length + 12)])
  }
  const timed = (ticks: bigint, bytes: Buffer, wireLength: number) => [
    ...[ticks >> 32n, ticks, bytes.length, wireLength].map(u32),
    pad(bytes),
    option(1, Buffer.from('a comment')),
    u32(0),
  ]
  return {
    block,
    section: (major = 1) => block(0x0a0d0d0a, u32(0x1a2b3c4d), u16(major), u16(0), u64(-1)),
    interface: (linkType: number, { snapLength = 0, resolution = 6, offset = 0 } = {}) => {
      const options = [option(2, Buffer.from('eth10')), option(9, Buffer.of(resolution)), option(14, u64(offset))]
      return block(1, u16(linkType), u16(0), u32(snapLength), ...options, u32(0))
    },
    enhanced: (id: number, ticks: bigint, bytes: Buffer, wireLength = bytes.length) =>
      block(6, u32(id), ...timed(ticks, bytes, wireLength)),
    obsolete: (id: number, ticks: bigint, bytes: Buffer) =>
      block(2, u16(id), u16(7), ...timed(ticks, bytes, bytes.length)),
    simple: (bytes: Buffer, wireLength = bytes.length) => block(3, u32(wireLength), bytes),
    secrets: (kind: number, text: string) => block(10, u32(kind), u32(text.length), Buffer.from(text)),
    custom: (type = 0xbad) => block(type, u32(32_473), Buffer.from('private')),
  }
}

/** Pushes the file in chunks of the given sizes, over and over, and overwrites each chunk afterwards. */
export function readCapture(file: Buffer, sizes = [file.length]) {
  const frames: Frame[] = []
  const secrets: string[] = []
  const reader = new CaptureReader({
    frame: (frame) => frames.push({ ...frame, bytes: Buffer.from(frame.bytes) }),
    secrets: (text) => secrets.push(text),
  })
  try {
    for (let at = 0, index = 0; at < file.length; index++) {
      const chunk = Buffer.from(file.subarray(at, (at += sizes[index % sizes.length])))
      reader.push(chunk)
      chunk.fill(0xdd)
    }
    reader.end()
    return { frames, secrets, trouble: null }
  } catch (error) {
    if (!(error instanceof Trouble)) throw error
    return { frames, secrets, trouble: error.message }
  }
}
