// One end of a short game between bedrock-protocol programs, on either transport: playing-peer.ts client|server OPTIONS.
// Each run of the server hands out other ids, and it kicks a client that uses a wrong one.
import { randomInt } from 'node:crypto'
import os from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { packet } from '../../helpers/packet.ts'
import { loadPeer } from '../load.ts'
import type { Peer } from './webrtc.ts'

// raknet-native looks for a build under the kernel's major version, and has one for 5.
os.release = () => '5'
const { Client, Server } = loadPeer('bedrock-protocol')
const { Framer } = loadPeer('bedrock-protocol/src/transforms/framer')
const [role, json] = process.argv.slice(2)
const { transport, ...given } = JSON.parse(json)
const options = { offline: true, raknetBackend: 'raknet-native', useRaknetWorkers: false, conLog: null, ...given }
const webrtc = transport === 'nethernet' ? await import('./webrtc.ts') : null
const webrtcOptions = { ...given, stack: 'libdatachannel' }

const sender = (connection) => (name: string, fields?: Record<string, unknown>) =>
  connection.sendBuffer(packet(name, fields, options.version), true)

/** Puts the library's connection on a data channel, which has no 0xfe and leaves encryption to DTLS. */
function carry(connection, peer: Peer) {
  connection.startEncryption = () => (connection.encryptionEnabled = true)
  connection.sendEncryptedBatch = connection.sendDecryptedBatch
  connection.sendMCPE = (batch: Buffer) => peer.send(batch.subarray(1))
  void (async () => {
    for (;;) {
      const batch = Buffer.concat([Buffer.of(0xfe), await peer.next()])
      for (const bytes of Framer.decode(connection, batch)) connection.readPacket(bytes)
    }
  })()
}

function serve(player) {
  const send = sender(player)
  const [entity, form] = [randomInt(1, 1e6), randomInt(1, 1e6)]
  const demand = (given: unknown, id: number) => Number(given) === id || player.disconnect('Wrong id')
  player.on('join', () => send('resource_packs_info'))
  player.on('resource_pack_client_response', ({ response_status }) => {
    if (response_status === 'have_all_packs') return send('resource_pack_stack')
    send('start_game', { entity_id: entity, runtime_entity_id: entity })
  })
  player.on('request_chunk_radius', () => send('play_status', { status: 'player_spawn' }))
  player.on('set_local_player_as_initialized', ({ runtime_entity_id }) => {
    demand(runtime_entity_id, entity)
    send('modal_form_request', { form_id: form, data: '{}' })
  })
  player.on('modal_form_response', ({ form_id }) => {
    demand(form_id, form)
    send('set_title', { text: 'Thanks' })
  })
  player.on('animate', () => player.disconnect('The end'))
}

async function join() {
  const client = new Client({ ...options, username: 'Player', connectTimeout: 100_000, delayedInit: true })
  client.init()
  const send = sender(client)
  const peer = await webrtc?.dial(webrtcOptions)
  if (peer) {
    client.connection = { connect: () => setImmediate(() => client.connection.onConnected()), close() {} }
    carry(client, peer)
  }
  // The library closes at once on RakNet's goodbye, ahead of batches that it has received but not yet read.
  const close = client.close.bind(client)
  client.close = () => setTimeout(close, 50)
  const respond = (response_status: string) => () => send('resource_pack_client_response', { response_status })
  client.on('resource_packs_info', respond('have_all_packs')).on('resource_pack_stack', respond('completed'))
  client.on('start_game', () => send('request_chunk_radius', { chunk_radius: 2 }))
  client.on('modal_form_request', ({ form_id }) => send('modal_form_response', { form_id }))
  client.on('set_title', () => send('animate', { runtime_entity_id: client.entityId }))
  client.connect()
  const { message } = await new Promise<any>((resolve) => client.once('kick', resolve))
  console.log(message)
  await sleep(200)
}

if (role === 'client') {
  await join()
  // The native stacks can hang in an orderly exit.
  process.stdout.write('', () => process.kill(process.pid, 'SIGKILL'))
} else {
  const server = new Server(options).on('connect', serve)
  if (webrtc === null) await server.listen().then(() => sleep(300))
  else {
    await webrtc.listen(webrtcOptions, (peer) => {
      const address = String(randomInt(1e9))
      server.onOpenConnection({ address, close: () => peer.connection.close() })
      carry(server.clients[address], peer)
    })
  }
  console.error('listening')
}
