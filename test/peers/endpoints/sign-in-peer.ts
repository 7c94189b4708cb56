// sign-in-peer.ts server|client OPTIONS. It prints a line of JSON for each Login that a server judges, or that a client sends.
// The servers are bedrock-protocol's, with sign-in on. Only Mojang's pinned key is replaced: the library finds the key of
// the tokens by itself. It has no NetherNet, so there its batches are carried over libdatachannel.
import os from 'node:os'
import { Game, partOf, verified } from '../../endpoint/mock-game.ts'
import { mockClient } from '../../endpoint/mock-raknet.ts'
import { loadPeer } from '../load.ts'
import { dial, listen, Peer } from './webrtc.ts'

const [role, json] = process.argv.slice(2)
const { rootKey, ends } = JSON.parse(json)
const WEBRTC = { stack: 'libdatachannel', host: '127.0.0.1' } as const
const TRANSFER = 85

/** The offer's identity provider and token. Throws unless the token's key has signed the fingerprint. */
function offerOf(sdp: string) {
  const { idp, assertion } = JSON.parse(Buffer.from(/^a=identity:(\S+)/m.exec(sdp)![1], 'base64').toString())
  const { token, fingerprints } = JSON.parse(assertion)
  const [, algorithm, digest] = /^a=fingerprint:(\S+) (\S+)/m.exec(sdp)!
  const signed = Buffer.from(JSON.stringify({ fingerprint: [{ algorithm, digest }] })).toString('base64url')
  verified(fingerprints.replace('..', `.${signed}.`), partOf(token, 1).cpk)
  return { domain: idp.domain, token }
}

async function serve({ transport, port, version, transfer, quotesLogin }) {
  const server = new (loadPeer('bedrock-protocol').Server)({
    host: WEBRTC.host,
    port,
    version,
    offline: false,
    maxPlayers: 9,
  })
  server.on('connect', (player) => {
    let tokens
    const reject = player.rejectLogin.bind(player)
    player.rejectLogin = (error) => (console.log(JSON.stringify({ port, refusal: error.message })), reject(error))
    player.on('loggingIn', ({ params }) => {
      tokens = params.tokens
      if (quotesLogin) player.disconnect(`Not allowed: ${tokens.identity}`)
    })
    player.on('join', async () => {
      const { offer } = player.connection
      const { verifyOidcToken } = loadPeer('bedrock-protocol/src/handshake/oidc')
      const offerKey = offer && (await verifyOidcToken(offer.token, version)).cpk
      const clientData = Buffer.from(tokens.client.split('.')[1], 'base64url').toString()
      const hasOneKey = offer && offerKey === partOf(tokens.client, 0).x5u
      const facts = { port, ...player.authentication, ...player.profile, domain: offer?.domain, hasOneKey, clientData }
      console.log(JSON.stringify(facts))
      if (transfer) player.write('transfer', { ...transfer, reload_world: false })
      else player.disconnect('The end')
    })
  })
  if (transport === 'raknet') return server.listen()
  await listen({ ...WEBRTC, port }, async (peer) => {
    const address = String(server.clientCount)
    const sendReliable = (batch: Buffer) => peer.send(batch.subarray(1))
    server.onOpenConnection({ address, offer: peer.other, sendReliable, close: () => peer.connection.close() })
    // NetherNet has the handshake, but leaves encryption to DTLS.
    const player = server.clients[address]
    player.sendEncryptedBatch = player.sendDecryptedBatch
    const { Framer } = loadPeer('bedrock-protocol/src/transforms/framer')
    for (;;) {
      const batch = Buffer.concat([Buffer.of(0xfe), await peer.next()])
      for (const packet of Framer.decode(player, batch)) player.readPacket(packet)
    }
  })
}

/** Joins, and follows a transfer as the game does. */
async function join({ transport, port, protocol }) {
  const isRakNet = transport === 'raknet'
  const carrier = isRakNet ? await (await mockClient(port)).connect() : await dial({ ...WEBRTC, port })
  const game = new Game(carrier, { protocol, framing: 'marked deflate', encryption: isRakNet ? 'on' : 'announced' })
  let last = Buffer.of()
  game.log = (_, packet) => (last = packet)
  await game.join()
  const isAdmitted = last[0] === 2
  if (isAdmitted) await game.receive()
  console.log(JSON.stringify({ isAdmitted, last: last.toString('latin1') }))
  if (last[0] === TRANSFER) await join({ transport, protocol, port: last.readUInt16LE(2 + last[1]) })
}

if (role === 'server') {
  // raknet-native looks for a build under the kernel's major version, and has one for 5.
  os.release = () => '5'
  loadPeer('bedrock-protocol/src/handshake/constants').PUBLIC_KEY = rootKey
  Peer.prototype.incoming = function (sdp) {
    this.other = offerOf(sdp)
    return sdp.replace(/^a=identity:.*\r\n/m, '')
  }
  for (const end of ends) await serve(end)
  console.error('listening')
} else {
  for (const end of ends) await join(end)
  // The native stack can hang in an orderly exit.
  process.stdout.write('', () => process.kill(process.pid, 'SIGKILL'))
}
