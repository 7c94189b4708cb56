import { isOwnAddress } from '../addresses.ts'
import { JoinFailure, type JoinStep } from '../join-failure.ts'
import type { Role } from '../link.ts'

/** What to tell the user about a WebRTC connection to the peer at this address that got no further than this step. */
export function webRtcFailure(step: JoinStep, peer: Role, address: string, kind: JoinFailure['kind']): JoinFailure {
  if (step === 'DTLS')
    return new JoinFailure(step, `a path to the ${peer} was found, but the handshake on it did not finish`, kind)
  if (step === 'SCTP')
    return new JoinFailure(step, `DTLS with the ${peer} is up, but no data channel came into use`, kind)
  const advice = [
    peer === 'client' && 'if the game asks whether to trust the key, answer it',
    !isOwnAddress(address) && 'let UDP through the firewall, on any port',
    peer === 'server' && 'if it runs in a container, publish its UDP ports',
  ]
  return new JoinFailure(step, [`no UDP path to the ${peer} was found`, ...advice.filter(Boolean)].join('; '), kind)
}
