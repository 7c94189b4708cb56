// The client's side of NetherNet's direct join: an offer over HTTP, and then WebRTC.
import { randomBytes } from 'node:crypto'
import type { Claims } from '../../model/jwt.ts'
import { quote } from '../../support/text.ts'
import { isLoopback } from '../addresses.ts'
import type { DialOptions } from '../dial.ts'
import { DialFailure, type Link } from '../link.ts'
import { ALLOW_OFFLINE } from '../login/offline-identity.ts'
import { waitUntil } from '../waiting.ts'
import { isServerAddress, withServerCandidates } from './candidates.ts'
import { ask, connectTo, JOIN_PATH, type Reply } from './http-client.ts'
import { verifyIdentity, withIdentity, withoutIdentity } from './identity.ts'

const DEADLINE_MS = 15_000
/** Mojang's server answers with this code alone, and go-nethernet with a sentence that ends in it. */
const IDENTITY_REFUSED = /(^|\D)37\W*$/

export interface NetherNetClient {
  /** Of the POST. It ends in the client's network id. */
  readonly offerPath?: string
  /** Of the identity in the client's offer, if it has one. */
  readonly claims?: Claims | undefined
}

export async function dialNetherNet(options: DialOptions): Promise<Link> {
  const { server, identity, tap, offerPath = `${JOIN_PATH}/${randomBytes(8).readBigUInt64BE()}` } = options
  const signal = AbortSignal.any([AbortSignal.timeout(DEADLINE_MS), ...(options.signal ? [options.signal] : [])])
  const unanswered = (): never => {
    throw new DialFailure('the server does not answer on NetherNet', true)
  }
  const socket = await connectTo(server, signal).catch(unanswered)
  const { NetherNetLink } = await import('./link.ts')
  const allows = (address: string): boolean => isServerAddress(address, server.address)
  const link = new NetherNetLink({ address: socket.localAddress ?? '', peer: server, allows, tap })
  try {
    const offer = withIdentity(await link.offer(), identity.offerToken(), identity.signer)
    const answer = answerIn(await ask(socket, server, offerPath, offer).catch(unanswered))
    await link.accept(withServerCandidates(withoutIdentity(answer), server.address))
    await waitUntil(() => link.isOpen || link.hasEnded || signal.aborted)
    if (link.isOpen) return link
    const advice = isLoopback(server.address)
      ? 'its WebRTC may not use loopback, so name the server by its LAN address'
      : 'let UDP through the firewall, on any port'
    throw new DialFailure(`could not open a WebRTC connection to the server; ${advice}`)
  } catch (error) {
    socket.destroy()
    await link.close()
    if (error instanceof DialFailure) throw error
    throw new DialFailure(`the server's answer cannot be used: ${(error as Error).message}`)
  }
}

function answerIn({ status, body }: Reply): string {
  const text = body.toString().trim()
  if (text.startsWith('v=')) {
    if (verifyIdentity(text) === 'invalid') throw new DialFailure("the server's identity has not signed its answer")
    return text
  }
  const reply = `HTTP ${status}, ${quote(text)}`
  if (!IDENTITY_REFUSED.test(text) && status !== 401 && status !== 403) {
    throw new DialFailure(`the server refused the offer (${reply})`)
  }
  const advice = `let it allow offline players (${ALLOW_OFFLINE}), and set allow-list=false`
  throw new DialFailure(`the server refused the proxy's self-signed identity (${reply}); ${advice}`)
}
