// Most batches are a few dozen bytes, and node:zlib spends some 8 µs on setting up for each. That was a quarter of a
// run. Inputs so small have fixed codes or are stored (RFC 1951, 3.2.4 and 3.2.6), and are read here in under 1 µs.

const LARGEST_INPUT = 512
const END_OF_BLOCK = 256
const LENGTH_CODES = 29
const DISTANCE_CODES = 30

const lengthExtraBits = (code: number): number => (code < 8 || code === 28 ? 0 : (code >> 2) - 1)
const distanceExtraBits = (code: number): number => (code < 4 ? 0 : (code >> 1) - 1)
const lengthBase = (code: number): number =>
  code === 28 ? 258 : 3 + (code < 8 ? code : (4 + (code & 3)) << lengthExtraBits(code))
const distanceBase = (code: number): number => 1 + (code < 4 ? code : (2 + (code & 1)) << distanceExtraBits(code))

function reversed(code: number, bits: number): number {
  let result = 0
  for (let bit = 0; bit < bits; bit++) result |= ((code >> bit) & 1) << (bits - 1 - bit)
  return result
}

/** For the next nine bits of input: the symbol times 16, plus the length of its code. */
const SYMBOLS = new Uint16Array(512)
for (const [first, last, bits, firstCode] of [
  [0, 143, 8, 0x30],
  [144, 255, 9, 0x190],
  [256, 279, 7, 0],
  [280, 287, 8, 0xc0],
]) {
  for (let symbol = first; symbol <= last; symbol++) {
    for (let at = reversed(firstCode + symbol - first, bits); at < 512; at += 1 << bits)
      SYMBOLS[at] = symbol * 16 + bits
  }
}
const DISTANCE_SYMBOLS = Uint8Array.from({ length: 32 }, (_, code) => reversed(code, 5))

export class SmallInflater {
  /** Padded, so that reading a few bytes past the end needs no check. */
  private readonly input = new Uint8Array(LARGEST_INPUT + 16)
  private readonly inputView = new DataView(this.input.buffer)
  private readonly output: Buffer = Buffer.allocUnsafeSlow(8192)

  /** Null means that zlib has to decide, as it does for all bad data. */
  inflate(data: Buffer): Buffer | null {
    if (data.length > LARGEST_INPUT || (data[0] & 4) !== 0) return null
    const { input, inputView, output } = this
    input.set(data)
    const endBit = data.length * 8
    let bit = 0
    let length = 0
    for (let isLast = false; !isLast;) {
      const header = inputView.getUint32(bit >> 3, true) >>> (bit & 7)
      isLast = (header & 1) === 1
      bit += 3
      if ((header & 4) !== 0 || bit > endBit) return null
      if ((header & 2) === 0) {
        const at = ((bit + 7) >> 3) + 4
        const stored = inputView.getUint16(at - 4, true)
        if (at + stored > data.length || stored + inputView.getUint16(at - 2, true) !== 0xffff) return null
        if (length + stored > output.length) return null
        for (let index = 0; index < stored; index++) output[length++] = input[at + index]
        bit = (at + stored) * 8
        continue
      }
      for (;;) {
        if (bit > endBit || length + 258 > output.length) return null
        const bits = inputView.getUint32(bit >> 3, true) >>> (bit & 7)
        const entry = SYMBOLS[bits & 511]
        const symbol = entry >> 4
        bit += entry & 15
        if (symbol < END_OF_BLOCK) {
          output[length++] = symbol
          continue
        }
        if (symbol === END_OF_BLOCK) break
        const lengthCode = symbol - END_OF_BLOCK - 1
        const end =
          length + lengthBase(lengthCode) + ((bits >>> (entry & 15)) & ((1 << lengthExtraBits(lengthCode)) - 1))
        bit += lengthExtraBits(lengthCode)
        const more = inputView.getUint32(bit >> 3, true) >>> (bit & 7)
        const distanceCode = DISTANCE_SYMBOLS[more & 31]
        const distance = distanceBase(distanceCode) + ((more >>> 5) & ((1 << distanceExtraBits(distanceCode)) - 1))
        bit += 5 + distanceExtraBits(distanceCode)
        if (lengthCode >= LENGTH_CODES || distanceCode >= DISTANCE_CODES || distance > length) return null
        for (; length < end; length++) output[length] = output[length - distance]
      }
    }
    return (bit + 7) >> 3 === data.length ? Buffer.from(output.subarray(0, length)) : null
  }
}
