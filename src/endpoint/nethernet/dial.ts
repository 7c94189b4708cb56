// The client's side of NetherNet's direct join: an offer over HTTP, and then WebRTC.
import { randomBytes } from 'node:crypto'
import { quote } from '../../support/text.ts'
import { type DialOptions, startDialTimers } from '../dial-options.ts'
import { JoinFailure } from '../join-failure.ts'
import type { Link } from '../link.ts'
import { ALLOW_OFFLINE } from '../login/offline-identity.ts'
import { waitUntil } from '../waiting.ts'
import { addressesFor, isServerAddress, withServerCandidates } from './candidates.ts'
import { ask, connectTo, JOIN_PATH, type Reply } from './http-client.ts'
import { verifyIdentity, withIdentity, withoutIdentity } from './identity.ts'
import type { NetherNetLink } from './link.ts'
import { webRtcFailure } from './webrtc-failure.ts'

/** Mojang's server answers with this code alone, and go-nethernet with a sentence that ends in it. */
const IDENTITY_REFUSED = /(^|\D)37\W*$/

export async function dialNetherNet(options: DialOptions): Promise<Link> {
  const { server, identity, tap, offerPath = `${JOIN_PATH}/${randomBytes(8).readBigUInt64BE()}` } = options
  const attempt = new AbortController()
  let link: NetherNetLink | undefined
  let hasAnswer = false
  const stuck = (kind: JoinFailure['kind']): JoinFailure =>
    hasAnswer && link !== undefined
      ? webRtcFailure(link.step, 'server', server.address, kind)
      : new JoinFailure('signalling', 'the server has not answered the offer', kind)
  const stopTimers = startDialTimers(options, stuck, () => attempt.abort())
  try {
    const socket = await connectTo(server, attempt.signal)
    const { NetherNetLink } = await import('./link.ts')
    const addresses = addressesFor(server.address, socket.localAddress ?? '')
    const allows = (address: string): boolean => isServerAddress(address, server.address)
    const opening = (link = new NetherNetLink({ addresses, peer: server, allows, tap }))
    const offer = withIdentity(await link.offer(), identity.offerToken(), identity.signer, identity.issuer)
    const answer = answerIn(await ask(socket, server, offerPath, offer), identity.issuer !== undefined)
    hasAnswer = true
    await link.accept(withServerCandidates(withoutIdentity(answer), server.address))
    await waitUntil(() => opening.isOpen || opening.hasEnded || attempt.signal.aborted)
    if (link.isOpen) return link
    throw stuck('failed')
  } catch (error) {
    await link?.close()
    if (error instanceof JoinFailure) throw error
    if (link === undefined) throw new JoinFailure('signalling', 'the server does not answer on NetherNet', 'unanswered')
    if (!hasAnswer) throw stuck('failed')
    throw new JoinFailure('signalling', `the server's answer cannot be used: ${(error as Error).message}`)
  } finally {
    stopTimers()
    attempt.abort()
  }
}

function answerIn({ status, body }: Reply, isSignedIn: boolean): string {
  const text = body.toString().trim()
  const failure = (message: string): JoinFailure => new JoinFailure('signalling', message)
  if (text.startsWith('v=')) {
    if (verifyIdentity(text) === 'invalid') throw failure("the server's identity has not signed its answer")
    return text
  }
  const reply = `HTTP ${status}, ${quote(text)}`
  if (!IDENTITY_REFUSED.test(text) && status !== 401 && status !== 403) {
    throw failure(`the server refused the offer (${reply})`)
  }
  if (isSignedIn) throw failure(`the server refused the account (${reply}); see whether its allow list has it`)
  const advice = `record with --sign-in, or ${ALLOW_OFFLINE}, and set allow-list=false`
  throw failure(`the server refused the self-signed identity (${reply}); ${advice}`)
}
