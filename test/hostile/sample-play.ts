import { statSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { dissect } from '../../src/index.ts'
import { appendToPcap, pcapFile } from '../helpers/frames.ts'
import { noise } from '../helpers/nethernet-wire.ts'
import { batchPayload } from '../helpers/raknet-wire.ts'
import { Conversation, type Direction } from '../helpers/raknet.ts'

const SAMPLE = fileURLToPath(new URL('../../samples/join.pcap', import.meta.url))
const CLIENTS = 8

async function sampleBatches() {
  const batches: { direction: Direction; names: string[]; packets: Buffer[] }[] = []
  let protocol = 0
  for await (const record of dissect(SAMPLE, { layers: ['batch', 'game'], hex: true, reveal: true })) {
    if (record.layer === 'batch') {
      batches.push({ direction: record.direction!, names: [], packets: [] })
      continue
    }
    batches.at(-1)!.names.push(record.name)
    batches.at(-1)!.packets.push(Buffer.from(record.hex!, 'hex'))
    protocol ||= Number(record.fields!.client_protocol)
  }
  return {
    protocol,
    batches: batches.map((batch) => ({ ...batch, payload: batchPayload(batch.packets, 'deflate', true) })),
  }
}

/** Eight encrypted clients join as the sample's does, and then repeat its chunks and its play. The keys go beside it. */
export async function writeSampleInput(stem: string, megabytes: number): Promise<string> {
  const { protocol, batches } = await sampleBatches()
  const placeOf = (name: string) => batches.findIndex(({ names }) => names.includes(name))
  const clients = Array.from({ length: CLIENTS }, (_, at) => {
    const options = { protocol, client: `192.0.2.11:${50_000 + at}`, key: noise(`key ${at}`, 32), step: 0.001 }
    return new Conversation(options).handshake().connect().negotiate()
  })
  const path = `${stem}.pcap`
  const send = (from: number, to: number) => {
    for (const client of clients) {
      for (const { direction, payload } of batches.slice(from, to))
        client.post(direction, client.wrap(direction, payload))
    }
    const frames = clients.flatMap((client) => client.frames.splice(0)).sort((a, b) => a.time - b.time)
    appendToPcap(path, frames)
  }
  writeFileSync(`${stem}.keys`, clients.map(({ keyLog }) => keyLog).join(''))
  writeFileSync(path, pcapFile([]))
  send(placeOf('login'), placeOf('client_to_server_handshake'))
  for (const client of clients) client.encrypt()
  send(placeOf('client_to_server_handshake'), placeOf('set_local_player_as_initialized') + 1)
  const chunks = batches.flatMap(({ names, direction }, at) => {
    if (!names.includes('level_chunk')) return []
    const packets = batches[at].packets.filter((_, index) => names[index] === 'level_chunk')
    return packets.map((packet) => ({
      direction,
      names,
      packets: [packet],
      payload: batchPayload([packet], 'deflate', true),
    }))
  })
  const play = placeOf('set_local_player_as_initialized') + 1
  batches.splice(play, 0, ...chunks)
  while (statSync(path).size < megabytes * 1e6) send(play, placeOf('disconnect'))
  return path
}
