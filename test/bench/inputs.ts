// The benchmark's inputs. They replay the batches of a session with a Dragonfly server: its join with the registries,
// its chunks and its play.
import { appendFileSync, statSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { dissect } from '../../src/index.ts'
import { appendToPcap, pcapFile } from '../helpers/frames.ts'
import { noise } from '../helpers/nethernet-wire.ts'
import { Join } from '../helpers/nethernet.ts'
import { batchPayload } from '../helpers/raknet-wire.ts'
import { Conversation, type Direction } from '../helpers/raknet.ts'

const RECORDING = fileURLToPath(new URL('../../../shared/captures/dragonfly/hashes.pcap', import.meta.url))
const PROTOCOL = 2169
const PLAYERS = 8
/** These would be faults if they came again. */
const SENT_ONCE = /^(add_|remove_entity|modal_form|disconnect|container_)/

interface Batch {
  direction: Direction
  names: string[]
  packets: Buffer[]
  payload: Buffer
}

/** A file, and how many game packets were put into it. */
export interface Input {
  path: string
  packets: number
}

/** One connection being written. `take` gives the frames made since it was last called. */
interface Player {
  keyLog: string
  send(batch: Batch): void
  take(): { bytes: Buffer; time: number }[]
}

export async function readSession() {
  const all: Omit<Batch, 'payload'>[] = []
  for await (const record of dissect(RECORDING, { layers: ['batch', 'game'], hex: true, reveal: true })) {
    if (record.layer === 'batch') all.push({ direction: record.direction!, names: [], packets: [] })
    else all.at(-1)!.names.push(record.name)
    if (record.layer === 'game') all.at(-1)!.packets.push(Buffer.from(record.hex!, 'hex'))
  }
  const removed = all.findIndex(({ names }) => names.includes('remove_entity'))
  const packed = (batch: Omit<Batch, 'payload'>): Batch => {
    const isBare = batch.names[0].endsWith('network_settings')
    return { ...batch, payload: batchPayload(batch.packets, isBare ? 'none' : 'deflate', !isBare) }
  }
  const without = (pattern: RegExp, batches: typeof all) =>
    batches
      .map(({ direction, names, packets }) => ({
        direction,
        names: names.filter((name) => !pattern.test(name)),
        packets: packets.filter((_, index) => !pattern.test(names[index])),
      }))
      .filter(({ names }) => names.length > 0)
      .map(packed)
  const firstChunk = all.findIndex(({ names }) => names.includes('level_chunk'))
  return {
    whole: all.map(packed),
    join: without(/^(disconnect|remove_entity)$/, all.slice(0, removed)),
    play: without(SENT_ONCE, all.slice(firstChunk, removed)),
  }
}
type Session = Awaited<ReturnType<typeof readSession>>

function rakNetPlayer(name: string, at: number, time?: number): Player {
  const options = {
    protocol: PROTOCOL,
    client: `192.0.2.11:${50_000 + at}`,
    key: noise(`${name} ${at}`, 32),
    step: 0.01,
  }
  const talk = new Conversation({ ...options, pieceSize: 1340, ...(time && { time }) }).handshake().connect()
  return {
    keyLog: talk.keyLog,
    send({ direction, names, payload }) {
      talk.post(direction, talk.wrap(direction, payload))
      if (names.includes('server_to_client_handshake')) talk.encrypt()
    },
    take: () => talk.frames.splice(0),
  }
}

function netherNetPlayer(at: number): Player {
  const join = new Join({
    client: `192.0.2.11:${50_000 + at}`,
    name: `player ${at}`,
    ufrags: [`cli${at}`, `srv${at}`],
  }).open()
  let time = 1_700_000_000
  return {
    keyLog: join.keyLog,
    send: ({ direction, payload }) => void join.send(direction, payload).acknowledge(direction),
    take: () => join.frames.splice(0).map((bytes) => ({ bytes, time: (time += 0.01) })),
  }
}

function startCapture(stem: string) {
  const input: Input = { path: `${stem}.pcap`, packets: 0 }
  writeFileSync(input.path, pcapFile([]))
  const send = (players: Player[], batches: Batch[]) => {
    for (const player of players) for (const batch of batches) player.send(batch)
    input.packets += players.length * batches.reduce((sum, { packets }) => sum + packets.length, 0)
    appendToPcap(
      input.path,
      players.flatMap((player) => player.take()).sort((a, b) => a.time - b.time),
    )
  }
  return { input, send }
}

/** Eight players join, and then repeat the chunks and the play. `name` decides the keys, which go beside the capture. */
export function writeTraffic(stem: string, session: Session, megabytes: number, name: 'raknet' | 'twin' | 'nethernet') {
  const { input, send } = startCapture(stem)
  const players = Array.from({ length: PLAYERS }, (_, at) =>
    name === 'nethernet' ? netherNetPlayer(at) : rakNetPlayer(name, at),
  )
  writeFileSync(`${stem}.keys`, players.map(({ keyLog }) => keyLog).join(''))
  send(players, name === 'twin' ? session.join.map(withAnotherLogin) : session.join)
  while (statSync(input.path).size < megabytes * 1e6) send(players, session.play)
  return input
}

/** Two real runs never have the same Login, so this changes a letter of its last signature. */
function withAnotherLogin(batch: Batch): Batch {
  if (batch.names[0] !== 'login') return batch
  const login = Buffer.from(batch.packets[0])
  login.write(login.at(-9) === 0x41 ? 'B' : 'A', login.length - 9)
  return { ...batch, packets: [login], payload: batchPayload([login], 'deflate', true) }
}

/** One whole session after another. */
export function writeJoins(stem: string, session: Session, joins: number) {
  const { input, send } = startCapture(stem)
  const players = Array.from({ length: joins }, (_, at) => rakNetPlayer('join', at, 1_700_000_000 + 10 * at))
  writeFileSync(`${stem}.keys`, players.map(({ keyLog }) => keyLog).join(''))
  for (const player of players) send([player], session.whole)
  return input
}

/** The same join and play of one player, as a packet log. */
export function writeLog(stem: string, session: Session, megabytes: number) {
  const input: Input = { path: `${stem}.ndjson`, packets: 0 }
  const write = (batches: Batch[]) => {
    const lines = batches.flatMap(({ direction, packets }) =>
      packets.map((packet) =>
        JSON.stringify({ time: ++input.packets / 100, connection: 1, direction, hex: packet.toString('hex') }),
      ),
    )
    appendFileSync(input.path, `${lines.join('\n')}\n`)
  }
  write(session.join)
  while (statSync(input.path).size < megabytes * 1e6) write(session.play)
  return input
}
