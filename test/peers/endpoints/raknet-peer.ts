// One end of scripted joins with bedrock-protocol: raknet-peer.ts client|server OPTIONS. It prints a line of JSON for each join.
import { randomBytes } from 'node:crypto'
import os from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { memoised } from '../../../src/support/memoised.ts'
import { sha256 } from '../../endpoint/mock-game.ts'
import { loadPeer } from '../load.ts'

// raknet-native, which is the original RakNet, looks for a build under the kernel's major version, and has one for 5.
os.release = () => '5'
// The library compiles its codec anew for every client, which takes a second.
const codecs = loadPeer('bedrock-protocol/src/transforms/serializer')
for (const name of ['createSerializer', 'createDeserializer']) codecs[name] = memoised(1, codecs[name])
const { Client, Server } = loadPeer('bedrock-protocol')

const [role, json] = process.argv.slice(2)
const { joins = 1, largest = 200_000, lingerMs = 100, ...given } = JSON.parse(json)
const options = { offline: true, raknetBackend: 'raknet-native', useRaknetWorkers: false, conLog: null, ...given }
const STEPS = 30

function logOf(connection) {
  const log = { sent: [] as string[], received: [] as string[] }
  const note = (event: keyof typeof log, packet: Buffer) =>
    log[event].push(packet[0] === 1 || packet[0] === 3 ? `id ${packet[0]}` : sha256(packet))
  const { serializer, readPacket } = connection
  const createPacketBuffer = (packet) => {
    const bytes = serializer.createPacketBuffer(packet)
    note('sent', bytes)
    return bytes
  }
  connection.serializer = { proto: serializer.proto, createPacketBuffer }
  connection.readPacket = (packet: Buffer) => (note('received', packet), readPacket.call(connection, packet))
  return log
}

/** Sends forms of many sizes, and waits for the other end's. */
async function play(connection, sent: string, awaited: string) {
  let received = 0
  const done = new Promise<void>((resolve) => connection.on(awaited, () => ++received === STEPS && resolve()))
  for (let step = 0; step < STEPS; step++) {
    const data = randomBytes((step === 10 ? largest : step * 100) / 2).toString('hex')
    connection.write(sent, { form_id: step, data, has_response_data: true, has_cancel_reason: false })
    await sleep(5)
  }
  await done
}

async function serve(player) {
  const log = logOf(player)
  await new Promise((resolve) =>
    player.once('join', () => resolve(play(player, 'modal_form_request', 'modal_form_response'))),
  )
  player.write('disconnect', {
    reason: 'kicked',
    hide_disconnect_reason: false,
    message: 'The end',
    filtered_message: '',
  })
  await sleep(lingerMs)
  console.log(JSON.stringify({ ...log, name: player.profile.name, isEncrypted: player.encryptionEnabled }))
  player.close()
}

async function join(index: number) {
  await sleep(index * 100)
  const client = new Client({ ...options, username: `Player${index}`, connectTimeout: 100_000, delayedInit: true })
  client.init()
  const log = logOf(client)
  // The library closes at once on RakNet's goodbye, ahead of batches that it has received but not yet read.
  const close = client.close.bind(client)
  client.close = () => setTimeout(close, 50)
  const kicked = new Promise((resolve) => client.once('kick', resolve))
  client.once('join', () => options.untilSpawn || play(client, 'modal_form_response', 'modal_form_request'))
  for (const [name, response_status] of [
    ['resource_packs_info', 'have_all_packs'],
    ['resource_pack_stack', 'completed'],
  ]) {
    client.on(name, () => client.write('resource_pack_client_response', { response_status, resourcepackids: [] }))
  }
  client.on('error', (error) => console.error(index, error.message)).connect()
  // JSPrismarine plays no script.
  await (options.untilSpawn ? new Promise((resolve) => client.once('start_game', resolve)) : kicked)
  console.log(JSON.stringify({ ...log, name: `Player${index}`, isEncrypted: client.encryptionEnabled }))
}

if (role === 'server') {
  await new Server({ ...options, maxPlayers: 40 }).on('connect', serve).listen()
  await sleep(300)
  console.error('listening')
} else {
  await Promise.all(Array.from({ length: joins }, (_, index) => join(index)))
  await sleep(200)
  // The native RakNet can hang in an orderly exit.
  process.stdout.write('', () => process.kill(process.pid, 'SIGKILL'))
}
