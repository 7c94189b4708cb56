// What the fuzzer starts from: the project's samples, taken apart at every layer.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { readCapture } from '../input/capture/files.ts'
import { dissect, type Direction, type TestRecord } from '../helpers/raknet.ts'

const FOLDER = fileURLToPath(new URL('../../samples/', import.meta.url))
const TOKEN = /eyJ[\w-]+\.[\w-]+\.[\w-]{64,}/g
const KEY = /\b[0-9a-f]{64}(?:[0-9a-f]{32})?$/gm
/** A real Login holds a skin of half a megabyte, which would take most of the fuzzer's time. */
const LONGEST_PIECE = 20_000

/** The bytes of one record of a sample. */
export interface Piece {
  layer: string
  name: string
  direction: Direction
  bytes: Buffer
}

function readSample(name: string) {
  const file = readFileSync(FOLDER + name)
  const keysPath = FOLDER + name.replace(/\.\w+$/, '.keys')
  const keys = existsSync(keysPath) ? readFileSync(keysPath, 'utf8') : ''
  const { records } = dissect(file, { keys, reveal: true })
  const all = records.map(pieceOf)
  const pieces = all.filter(({ bytes }) => bytes.length <= LONGEST_PIECE)
  const opening = all.find(({ name }) => name === 'request_network_settings' || name === 'login')!
  return {
    file,
    keys,
    frames: readCapture(file).frames,
    pieces,
    packets: pieces.filter(({ layer }) => layer === 'game'),
    protocol: opening.bytes.readUInt32BE(opening.name === 'login' ? 1 : 2),
    tokens: all.flatMap(
      ({ name, bytes }) => (/login|handshake/.test(name) && bytes.toString('latin1').match(TOKEN)) || [],
    ),
  }
}

function pieceOf({ layer, name, direction, hex }: TestRecord): Piece {
  return { layer, name, direction: direction ?? 'c2s', bytes: Buffer.from(hex!, 'hex') }
}

const names = readdirSync(FOLDER).sort()

export const SAMPLES = names.filter((name) => /\.pcap(ng)?$/.test(name)).map(readSample)
export const PIECES = SAMPLES.flatMap(({ pieces }) => pieces)
export const TOKENS = SAMPLES.flatMap(({ tokens }) => tokens)
export const KEY_FILES = names
  .filter((name) => /\.(keys|pem)$/.test(name))
  .map((name) => readFileSync(FOLDER + name, 'utf8'))

/** What must never be printed: keys, and the signatures that make tokens credentials, as text and as hex. */
export const SECRETS = [
  ...KEY_FILES.flatMap((text) => text.match(KEY) ?? []),
  ...TOKENS.map((token) => token.split('.')[2]).flatMap((signature) => [
    signature,
    Buffer.from(signature).toString('hex'),
  ]),
]
