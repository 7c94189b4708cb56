// One end of scripted NetherNet joins: nethernet-peer.ts client|server OPTIONS. It prints a line of JSON for each join.
import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { disconnect, filler, Game, pack, sha256, unpack } from '../../endpoint/mock-game.ts'
import { dial, listen, type Peer } from './webrtc.ts'

const [role, json] = process.argv.slice(2)
const options = { joins: 1, largest: 2_000_000, ...JSON.parse(json) }
const STEPS = 30
/** Text that compresses to no less than this. */
const noise = (bytes: number) => Buffer.from(randomBytes(bytes).toString('base64'))

function start(peer: Peer) {
  const game = new Game(peer, { protocol: 2169, framing: 'marked deflate', encryption: 'announced' })
  const log = {
    sent: [] as string[],
    received: [] as string[],
    sentUnreliably: [] as string[],
    receivedUnreliably: [] as string[],
  }
  // The Login and the handshake are signed again, so only their place is compared.
  game.log = (event, packet) => log[event].push(packet[0] === 1 || packet[0] === 3 ? `id ${packet[0]}` : sha256(packet))
  peer.onUnreliable = (batch) => log.receivedUnreliably.push(...unpack(batch, game.framing).map(sha256))
  return { game, log }
}

/** Small packets on both channels, in between the fragments of a large one. */
async function play(peer: Peer, { game, log }: ReturnType<typeof start>) {
  for (let step = 0; step < STEPS; step++) {
    const move = filler('move', noise(40))
    log.sentUnreliably.push(sha256(move))
    peer.sendUnreliable(pack([move], game.framing))
    game.send(filler('step', noise(step === 10 ? options.largest : step * 100)), filler('second', Buffer.of(step)))
    await sleep(5)
  }
  for (let step = 0; step < STEPS; step++) await game.receive()
}

async function serve(peer: Peer) {
  const session = start(peer)
  const { key, claims } = await session.game.admit()
  await play(peer, session)
  await session.game.receive()
  session.game.send(disconnect('The end'))
  const isOrdered = peer.channels.get('UnreliableDataChannel')!.isOrdered
  // As a real server does, it closes soon after. Its own stack has to deliver the Disconnect until then. The log waits
  // too, since libwebrtc's binding has an event queue for each channel, and the unreliable one may not have run yet.
  await sleep(options.lingerMs ?? 100)
  console.log(
    JSON.stringify({
      ...session.log,
      name: claims.xname,
      identity: peer.other,
      hasOneKey: key === peer.other.cpk,
      isOrdered,
    }),
  )
  peer.connection.close()
}

async function join() {
  const peer = await dial(options)
  const session = start(peer)
  await session.game.join()
  await play(peer, session)
  session.game.send(filler('done', Buffer.of()))
  await session.game.receive()
  await peer.closed()
  console.log(JSON.stringify({ ...session.log, identity: peer.other }))
}

if (role === 'server') {
  await listen(options, serve, options.refusal)
  console.error('listening')
} else {
  await Promise.all(Array.from({ length: options.joins }, (_, index) => sleep(index * 200).then(join)))
  // The native stacks can hang in an orderly exit.
  process.stdout.write('', () => process.kill(process.pid, 'SIGKILL'))
}
