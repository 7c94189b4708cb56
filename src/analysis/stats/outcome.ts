// Works out how a connection ended: from a record that ends it, or else from the answers that never came.
import { peerOf, type SideView } from '../../model/connection.ts'
import { duration, several, who } from '../../output/text/words.ts'
import type { ConnectionLog } from './connection-log.ts'
import type { Moment } from './moment.ts'
import type { Termination } from './termination.ts'

/**
 * How long a handshake step may wait for its answer. A step of the game gets longer, as the server may ask a login
 * service.
 */
const TRANSPORT_TIMEOUT_SECONDS = 1
const GAME_TIMEOUT_SECONDS = 5
/** After this many tries, a step counts as unanswered however short the wait was. */
const RETRY_LIMIT = 3
/** One end is silent after this long, since both transports acknowledge within a fraction of it. */
const ONE_SIDED_SILENCE_SECONDS = 3
/** Both transports send something at least twice in this time, however idle the game is. */
const SILENCE_SECONDS = 10
/** The steps that an end takes without having heard the other. */
const FIRST_STEPS: readonly string[] = ['open_connection_request_1', 'connect_request', 'binding_request']

export interface ConnectionOutcome extends Pick<Termination, 'reason' | 'message'> {
  readonly kind: Termination['kind'] | 'unanswered' | 'silent' | 'replaced' | 'stopped' | 'open'
  readonly sentence: string
  /** The end that ended it, failed to answer, or fell silent. */
  readonly by?: SideView
  readonly isByProxy?: boolean
  readonly moment?: Moment
  /** The join could not have succeeded, however long the capture went on. */
  readonly isHopeless?: boolean
}

/** `successor` is a later connection between the same endpoints. */
export function outcomeOf(
  log: ConnectionLog,
  captureEnd: Moment,
  successor: ConnectionLog | undefined,
): ConnectionOutcome {
  const { termination, handshake, last } = log
  const reported = reportedOutcome(log)
  if (reported !== null) return reported
  if (termination !== null) {
    const { sender, action, ...facts } = termination
    const isWrongVersion = facts.reason === 'incompatible_protocol_version' && log.raknetVersion !== null
    const contrast = isWrongVersion ? `, and the client version ${log.raknetVersion}` : ''
    return { ...facts, by: sender, sentence: `${who(sender)} ${action}${contrast}` }
  }
  if (log.connection.isLogged) return { kind: 'open', sentence: 'the log shows no end' }
  const failure = (handshake.hasReachedGame ? null : stallOf(log, captureEnd)) ?? oneSidedSilence(log)
  if (failure !== null) return failure
  if (successor !== undefined) {
    const sentence = `connection ${successor.connection.number} took its place between the same endpoints`
    return { kind: 'replaced', sentence, moment: successor.first }
  }
  const quiet = captureEnd.seconds - last.seconds
  if (quiet >= SILENCE_SECONDS) {
    const subject = isOneWay(log) ? 'the traffic stopped' : 'both ends fell silent'
    return { kind: 'silent', sentence: `${subject}, and the capture goes on for ${duration(quiet)}`, moment: last }
  }
  const step = handshake.progress?.step
  const isWaiting = step?.stall !== undefined && handshake.isCaptured && !handshake.progress?.mayBeAnswered
  const sentence = isWaiting
    ? `the capture stops just after ${step.words}`
    : 'no end was seen before the capture stopped'
  return { kind: 'open', sentence }
}

/**
 * In a recording, the transport's records show only the client's leg, so the proxy's report gives the ending. A
 * Disconnect or a refusal is preferred, since it has a reason.
 */
function reportedOutcome({ proxy, termination, connection }: ConnectionLog): ConnectionOutcome | null {
  if (proxy === null || (proxy.event !== 'ended' && proxy.event !== 'server_silent')) return null
  const { ended_by: ender = 'server', cause = 'silent', reason: sentence = '' } = proxy
  const by = connection.sides.find(({ direction }) => direction === (ender === 'client' ? 'c2s' : 's2c'))
  const hasVanished = cause === 'silent' || cause === 'unreachable'
  const isTerminationMoreExact =
    termination !== null && (termination.kind !== 'closed' || (ender === 'client' && termination.sender === by))
  if (isTerminationMoreExact && !(hasVanished && ender === 'server')) return null
  if (ender === 'proxy' || by === undefined) {
    return {
      kind: cause === 'stopped' ? 'stopped' : 'failed',
      sentence,
      reason: cause,
      isByProxy: true,
      moment: proxy.moment,
    }
  }
  const moment = lastHeard(proxy, ender)
  return { kind: hasVanished ? 'silent' : 'closed', sentence, by, moment, ...(hasVanished && { reason: cause }) }
}

/**
 * When the proxy last heard this end. The frame is the report's, since the capture has no frames of the server's leg.
 */
export function lastHeard(report: NonNullable<ConnectionLog['proxy']>, end: 'client' | 'server'): Moment {
  return { frame: report.moment.frame, seconds: report.moment.seconds - (report[`${end}_silence_ms`] ?? 0) / 1000 }
}

/** The step of the join that was still unanswered when the connection or the capture ended, if there is one. */
export function stallOf(log: ConnectionLog, captureEnd: Moment): ConnectionOutcome | null {
  const { progress, hasReachedGame } = log.handshake
  const stall = progress?.step.stall
  if (progress === null || stall === undefined || progress.mayBeAnswered || log.connection.isLogged) return null
  const { step, sender, moment, sendings } = progress
  const peer = peerOf(sender)
  // A refusal is an answer.
  if (log.termination?.sender === peer && ['refused', 'login_failed'].includes(log.termination.kind)) return null
  // The capture may have missed the answer. If the sender got this far with no visible reply, it missed a whole
  // direction.
  if (log.flows[peer.index].missing > 0 || (isOneWay(log) && !FIRST_STEPS.includes(step.name))) return null
  const waited = (log.termination?.moment ?? captureEnd).seconds - moment.seconds
  const timeout = hasReachedGame ? GAME_TIMEOUT_SECONDS : TRANSPORT_TIMEOUT_SECONDS
  const ice = log.handshake.isSeekingPath && step.name !== 'connect_request' ? log.icePaths?.explain() : null
  if (waited < timeout && sendings < RETRY_LIMIT && !ice?.isHopeless) return null
  if (ice) return { kind: 'unanswered', ...ice, sentence: `${stall}: ${ice.sentence}`, moment }
  if (progress.askedAgain >= RETRY_LIMIT) {
    const lost = `${who(peer)} asked ${several(progress.askedAgain, 'more time')}, so it never got ${step.words}`
    if (sendings > 1) return { kind: 'unanswered', sentence: `${lost}, which was sent ${sendings} times`, moment }
    return { kind: 'unanswered', sentence: `${lost}, and ${who(sender)} never repeated it`, by: sender, moment }
  }
  if (!stall.includes('PEER')) return { kind: 'unanswered', sentence: stall, moment }
  const repeats = sendings > 1 ? `, sent ${sendings} times` : ''
  return { kind: 'unanswered', sentence: stall.replace('PEER', who(peer)) + repeats, by: peer, moment }
}

/** One end stopped, and the other kept sending. */
export function oneSidedSilence(log: ConnectionLog): ConnectionOutcome | null {
  for (const flow of log.flows) {
    const { lastHeard, side } = flow
    const other = log.peerOf(flow)
    if (lastHeard === null || other.lastHeard === null || other.unanswered < RETRY_LIMIT) continue
    const silence = other.lastHeard.seconds - lastHeard.seconds
    if (silence < ONE_SIDED_SILENCE_SECONDS) continue
    const sent = `${several(other.unanswered, 'more datagram')} in ${duration(silence)}`
    const sentence = `${who(side)} fell silent, and ${who(other.side)} sent ${sent}`
    return { kind: 'silent', sentence, by: side, moment: lastHeard }
  }
  return null
}

export function isOneWay({ flows }: ConnectionLog): boolean {
  return flows.some(({ lastHeard }) => lastHeard === null)
}
