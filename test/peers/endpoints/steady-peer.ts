// A join, and then play that goes on until the program is killed: steady-peer.ts client|server OPTIONS.
// The client sends a packet, waits for its echo, and prints a line. Each end prints a line when it is disconnected.
import { setTimeout as sleep } from 'node:timers/promises'
import { filler, Game, login, type Carrier } from '../../endpoint/mock-game.ts'
import { mockClient, mockServer, type Connection } from '../../endpoint/mock-raknet.ts'

const [role, json] = process.argv.slice(2)
const { transport, ...options } = JSON.parse(json)
const webrtc = transport === 'nethernet' ? await import('./webrtc.ts') : null
/** An empty `start_game` is enough for `check` to know that the player got in. */
const IN_GAME = Buffer.of(11)

function start(carrier: Carrier & ({ closed(): Promise<void> } | Connection)) {
  void ('closed' in carrier ? carrier.closed() : carrier.control.next()).then(() => console.log('disconnected'))
  return new Game(carrier, { protocol: 766, framing: 'marked deflate', encryption: webrtc ? 'announced' : 'on' })
}

async function serve(game: Game) {
  await game.admit()
  game.send(IN_GAME)
  for (;;) game.send(...(await game.receive()))
}

if (role === 'client') {
  const game = start(webrtc ? await webrtc.dial(options) : await (await mockClient(options.port)).connect())
  await game.join(login(766, game.key, game.key))
  await game.receive()
  for (let echoes = 1; ; echoes++) {
    game.send(filler('step', Buffer.from(`${echoes}`)))
    await game.receive()
    console.log(`echo ${echoes}`)
    await sleep(50)
  }
} else if (webrtc) {
  await webrtc.listen(options, (peer) => serve(start(peer)))
  console.error('listening')
} else {
  const server = await mockServer(options)
  console.error('listening')
  for (;;) void serve(start(await server.accept()))
}
