import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto'
import { Trouble } from '../../support/trouble.ts'

const PEM = /-----BEGIN ((?:[A-Z]+ )*PRIVATE KEY)-----[^]*?-----END \1-----/g
const ENDPOINT = /\[[0-9a-f:.]+\]:\d+|(?:\d{1,3}\.){3}\d{1,3}:\d+/i

/** Every key that the user gave or the capture holds. More may be added while a capture is being read. */
export class KeyStore {
  /** The 32-byte keys of RakNet connections, in the order given. The list only grows. */
  readonly batchKeys: Buffer[] = []
  /** The input is live and its key files are being watched, so it is worth waiting for a key that is missing. */
  mayGrow = false
  private readonly keysByHex = new Map<string, Buffer>()
  private readonly keysByHint = new Map<string, Set<Buffer>>()
  private readonly privateKeys = new Map<string, KeyObject>()
  private readonly tlsSecrets = new Map<string, Buffer>()

  /** How many keys and secrets of any kind there are. It changes whenever one is added. */
  get size(): number {
    return this.batchKeys.length + this.privateKeys.size + this.tlsSecrets.size
  }

  get hasPrivateKeys(): boolean {
    return this.privateKeys.size > 0
  }

  get hasTlsSecrets(): boolean {
    return this.tlsSecrets.size > 0
  }

  /** Takes the keys out of a key log or PEM text, ignoring all else in it. Returns how many it found. */
  addText(text: string): number {
    const pems = text.match(PEM) ?? []
    for (const pem of pems) this.addPrivateKey(pem)
    const lines = text.replace(PEM, '').split(/[\r\n]+/)
    return lines.reduce((found, line) => found + this.addLine(line), pems.length)
  }

  /** The keys that were logged for this client address. */
  hintedFor(client: string): Iterable<Buffer> {
    return this.keysByHint.get(client) ?? []
  }

  privateKeyOf(publicKey: KeyObject): KeyObject | null {
    return this.privateKeys.get(fingerprint(publicKey)) ?? null
  }

  /** A secret of the NSS key log, by its label and the handshake's client random. */
  tlsSecret(label: string, clientRandom: Buffer): Buffer | null {
    return this.tlsSecrets.get(`${label} ${clientRandom.toString('hex')}`) ?? null
  }

  private addLine(line: string): number {
    if (line.trimStart().startsWith('#')) return 0
    const tls = TLS_SECRET.exec(line)
    if (tls !== null) {
      this.tlsSecrets.set(`${tls[1].toUpperCase()} ${tls[2].toLowerCase()}`, Buffer.from(tls[3], 'hex'))
      return 1
    }
    const keys = [...line.matchAll(BATCH_KEY)]
    const hint = keys.length === 0 ? undefined : ENDPOINT.exec(line)?.[0].toLowerCase()
    for (const [, hex] of keys) this.addBatchKey(hex.toLowerCase(), hint)
    return keys.length
  }

  private addBatchKey(hex: string, hint: string | undefined): void {
    let key = this.keysByHex.get(hex)
    if (key === undefined) {
      this.keysByHex.set(hex, (key = Buffer.from(hex, 'hex')))
      this.batchKeys.push(key)
    }
    if (hint !== undefined) this.keysByHint.set(hint, (this.keysByHint.get(hint) ?? new Set<Buffer>()).add(key))
  }

  private addPrivateKey(pem: string): void {
    let key: KeyObject
    try {
      key = createPrivateKey({ key: pem.replace(/\s*[\r\n]\s*/g, '\n'), passphrase: '' })
    } catch {
      throw new Trouble('its private key is damaged, or locked with a passphrase')
    }
    if (key.asymmetricKeyDetails?.namedCurve !== 'secp384r1') {
      throw new Trouble('its private key is not on the curve P-384, which Bedrock uses')
    }
    this.privateKeys.set(fingerprint(createPublicKey(key)), key)
  }
}

/** The same for every encoding of one public key. */
function fingerprint(publicKey: KeyObject): string {
  const { x, y } = publicKey.export({ format: 'jwk' })
  return `${x} ${y}`
}

export const TLS_SECRET =
  /\b(CLIENT_RANDOM|[A-Z_]{1,32}_SECRET(?:_\d+)?)[\s,;"']+([0-9a-f]{64})[\s,;"']+([0-9a-f]{96}|[0-9a-f]{64})\b/i
export const BATCH_KEY = /(?<![0-9a-z])(?:0x)?([0-9a-f]{64})(?![0-9a-z])/gi

/** A line that holds nothing but a key, whether or not that is whole. */
const MEANT_AS_KEY = /^(?:BEDROCK_KEY\s+(?:\S+\s+)?(\S+)|([0-9a-f]{56,72}))$/i
const OWN_RECORD = /^\[?\s*\{\s*"frame":/

/**
 * Throws Trouble if this is not a key file, though it may hold strings that look like keys, or if a key in it is
 * damaged. A last line with no line break is accepted, as it may still be being written.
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
