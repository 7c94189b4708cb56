import { createDecipheriv, createHmac, hash } from 'node:crypto'
import { DISCOVERY_PORT } from '../../../model/bedrock.ts'
import type { Datagram } from '../../../model/origin.ts'
import { faultsAs } from '../../../model/problem.ts'
import type { Recorder } from '../../../records/recorder.ts'
import { NETHERNET_PROBLEMS } from '../problems.ts'
import type { SignalDissector } from '../signal/signal-dissector.ts'
import { parseSignal } from '../signal/signal-text.ts'
import { isPing, KIND, layoutOf, SERVER_DATA_OFFSET, SIGNAL_OFFSET } from './records.ts'

const HMAC_BYTES = 32
const BLOCK_BYTES = 16
/** Every copy of the game has this key, so it hides nothing. */
const KEY = hash('sha256', Buffer.from('efbeadde00000000', 'hex'), 'buffer')
const FAULTS = faultsAs(NETHERNET_PROBLEMS.discoveryMalformed)

/** LAN discovery, on any port: HMAC-SHA256 of the plaintext, then the plaintext in AES-256-ECB with PKCS#7 padding. */
export class DiscoveryDissector {
  private readonly blocks = createDecipheriv('aes-256-ecb', KEY, null).setAutoPadding(false)

  constructor(
    private readonly recorder: Recorder,
    private readonly signals: SignalDissector,
  ) {}

  dissect(datagram: Datagram): boolean {
    const { bytes, missing, source, destination } = datagram
    const size = bytes.length + missing
    if (size % BLOCK_BYTES !== 0 || size < 64 || bytes.length < HMAC_BYTES + BLOCK_BYTES) return false
    // Decrypting one block is far cheaper than the HMAC. It must show a known kind, and zeros after the sender's id.
    const first = this.blocks.update(bytes.subarray(HMAC_BYTES, HMAC_BYTES + BLOCK_BYTES))
    const looksRight = first[3] === 0 && first.readUInt32LE(12) === 0
    if (!looksRight && source.port !== DISCOVERY_PORT && destination.port !== DISCOVERY_PORT) return false

    const padded = this.blocks.update(bytes.subarray(HMAC_BYTES, bytes.length - (bytes.length % BLOCK_BYTES)))
    const padding = missing === 0 ? Math.min(padded[padded.length - 1], BLOCK_BYTES) : 0
    const plain = padded.subarray(0, padded.length - padding)
    const isAuthentic = createHmac('sha256', KEY).update(plain).digest().equals(bytes.subarray(0, HMAC_BYTES))
    if (!isAuthentic && !looksRight) return false
    this.packet(datagram, plain, isAuthentic)
    return true
  }

  private packet(datagram: Datagram, plain: Buffer, isAuthentic: boolean): void {
    const { missing } = datagram
    const kind = plain.readUInt16LE(2)
    const { type, read } = layoutOf(kind)
    const decoded = kind === KIND.response ? withDecodedServerData(plain) : plain
    const record = this.recorder.begin(type, datagram, null, decoded ?? plain, missing)
    record.read(FAULTS, (cursor) => {
      if (decoded === null) cursor.end = SERVER_DATA_OFFSET
      read(cursor)
    })
    record.length = datagram.bytes.length + missing
    if (decoded === null) record.report(FAULTS.invalid, 'the server data is not hex text', SERVER_DATA_OFFSET)
    const isForged = !isAuthentic && missing === 0
    if (isForged) record.report(NETHERNET_PROBLEMS.badHmac, 'the HMAC does not fit, so a receiver drops the packet')

    const text = plain.subarray(SIGNAL_OFFSET)
    if (kind !== KIND.message || isForged || text.length === 0 || isPing(text)) return void record.emit()
    const signal = parseSignal(text, missing > 0)
    const [from, to] = [plain.readBigUInt64LE(4), plain.readBigUInt64LE(20)].map(String)
    const sender = this.signals.senderOf(record, signal, from, to)
    record.side = sender?.side ?? null
    this.signals.dissect(record.emit(), sender, signal)
  }
}

/** The server data is sent as hex text. It is replaced with its bytes, so that the fields can point at them. */
function withDecodedServerData(plain: Buffer): Buffer | null {
  const hex = plain.toString('latin1', SERVER_DATA_OFFSET)
  const data = Buffer.from(hex, 'hex')
  return data.length * 2 === hex.length ? Buffer.concat([plain.subarray(0, SERVER_DATA_OFFSET), data]) : null
}
