// What the lines of a key file look like, and what shows a file to be something else.
import { Trouble } from '../../support/trouble.ts'

export const TLS_SECRET =
  /\b(CLIENT_RANDOM|[A-Z_]{1,32}_SECRET(?:_\d+)?)[\s,;"']+([0-9a-f]{64})[\s,;"']+([0-9a-f]{96}|[0-9a-f]{64})\b/i
export const BATCH_KEY = /(?<![0-9a-z])(?:0x)?([0-9a-f]{64})(?![0-9a-z])/gi

/** A line that holds nothing but a key, whether or not that is whole. */
const MEANT_AS_KEY = /^(?:BEDROCK_KEY\s+(?:\S+\s+)?(\S+)|([0-9a-f]{56,72}))$/i
const OWN_RECORD = /^\[?\s*\{\s*"frame":/

/**
 * Throws Trouble if this is not a key file, though it may hold strings that look like keys, or if a key in it is
 * damaged. A last line with no line break is let pass, as it may still be being written.
 */
export function checkKeyText(text: string): void {
  if (text.includes('\0')) throw new Trouble('it is not text, so it is no key log or PEM file')
  if (OWN_RECORD.test(text)) throw new Trouble("it is bedshark's own output, which holds no keys")
  for (const [index, line] of text.split('\n').slice(0, -1).entries()) {
    const match = MEANT_AS_KEY.exec(line.trim())
    if (match === null || line.search(BATCH_KEY) !== -1) continue
    const key = match[1] ?? match[2]
    const flaw = /^[0-9a-f]+$/i.test(key) ? `has ${key.length} hex digits, not 64` : 'is not 64 hex digits'
    throw new Trouble(`the key on line ${index + 1} ${flaw}`)
  }
}
