// Quick hashes in two 32-bit halves, of which 53 bits are kept in a number. They tell packets apart, and guard no secret.
import { hash } from 'node:crypto'

/** MurmurHash3's finaliser, over two words. */
export function mix(first: number, second: number): number {
  let bits = (Math.imul(first, 0x9e3779b1) + second) | 0
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b)
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35)
  return bits ^ (bits >>> 16)
}

export function join(high: number, low: number): number {
  return (high >>> 11) * 2 ** 32 + (low >>> 0)
}

export function highOf(joined: number): number {
  return (joined / 2 ** 32) | 0
}

/** Combines two hashes. Swapping them gives another result. */
export function combine(first: number, second: number): number {
  const low = mix(mix(first | 0, highOf(second)), mix(second | 0, highOf(first)))
  return join(mix(mix(highOf(first), second | 0), mix(first | 0, ~highOf(second))), low)
}

export function hashBytes(bytes: Buffer): number {
  return hashText(hash('sha256', bytes, 'base64'))
}

export function hashText(text: string): number {
  let high = text.length
  let low = ~text.length
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    high = Math.imul(high ^ code, 0x5bd1e995)
    high ^= high >>> 15
    low = Math.imul(low + code, 0x2c1b3c6d)
    low ^= low >>> 13
  }
  return join(mix(high, 1), mix(low, 2))
}
