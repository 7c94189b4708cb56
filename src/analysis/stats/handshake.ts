import { peerOf, type SideView } from '../../model/connection.ts'
import type { LayerRecord } from '../../model/record.ts'
import { JOIN_STEPS } from '../../rules/stalled-join.ts'
import type { Moment } from './moment.ts'

/** One step of a join, named after the record that shows it. */
export interface HandshakeStep {
  readonly name: string
  readonly rank: number
  readonly words: string
  /**
   * The message for a join that stops at this step, if that is a failure. `PEER` stands for the end that should answer.
   */
  readonly stall: string | undefined
  /** This record occurs throughout a connection, so it does not prove that the capture holds the handshake. */
  readonly isRoutine: boolean
}

const ROUTINE: ReadonlySet<string> = new Set([
  'frame_set',
  'binding_request',
  'binding_success_response',
  'application_data',
  'batch',
])

/** The requests that a client repeats until it has the reply. */
const REPEATED: ReadonlySet<string> = new Set(['open_connection_request_1', 'open_connection_request_2'])

const unanswered = (name: string, words: string): readonly string[] => [name, words, `PEER never answered ${words}`]

/** The steps of both transports and then the game's, in the order in which a join takes them. */
const STEPS: readonly HandshakeStep[] = [
  unanswered('open_connection_request_1', 'Open Connection Request 1'),
  unanswered('open_connection_reply_1', 'Open Connection Reply 1'),
  unanswered('open_connection_request_2', 'Open Connection Request 2'),
  unanswered('open_connection_reply_2', 'Open Connection Reply 2'),
  ['frame_set', 'the first frames'],
  unanswered('connection_request', 'Connection Request'),
  unanswered('connection_request_accepted', 'Connection Request Accepted'),
  ['new_incoming_connection', 'an open RakNet connection'],

  ['connect_request', 'the offer in signalling', 'PEER never answered the offer'],
  ['connect_response', 'the answer in signalling', 'signalling was completed, but no ICE check followed'],
  ['binding_request', 'the ICE checks', 'no ICE check succeeded, so no path between the two ends was found'],
  ['binding_success_response', 'a path found by ICE', 'ICE found a path, but no DTLS handshake followed'],
  unanswered('client_hello', 'the DTLS Client Hello'),
  ['server_hello', 'the DTLS Server Hello', 'the DTLS handshake was never finished'],
  ['finished', 'DTLS Finished', 'the DTLS handshake was never finished'],
  ['application_data', 'an open DTLS connection'],
  unanswered('init', 'the SCTP INIT'),
  ['init_ack', 'the SCTP handshake'],
  unanswered('data_channel_open', 'the opening of a data channel'),
  ['data_channel_ack', 'an open data channel'],

  ['batch', 'the first batches'],
  ...JOIN_STEPS.flatMap(({ name, words, awaits }) => {
    if (words === undefined) return []
    return [
      awaits === 'answer' ? unanswered(name, words) : [name, words, ...(awaits ? [`PEER never sent ${awaits}`] : [])],
    ]
  }),
].map(([name, words, stall], rank) => ({ name, rank, words, stall, isRoutine: ROUTINE.has(name) }))

const rankOf = (name: string): number => STEPS.findIndex((step) => step.name === name)
const FIRST_BATCH = rankOf('batch')
const STEP_OF: ReadonlyMap<string, HandshakeStep> = new Map([
  ...STEPS.map((step): [string, HandshakeStep] => [step.name, step]),
  // Other records that show the same steps.
  ['ack', STEPS[rankOf('frame_set')]],
  ['nack', STEPS[rankOf('frame_set')]],
  ['encrypted_handshake', STEPS[rankOf('finished')]],
  ['encrypted_record', STEPS[rankOf('application_data')]],
])

/** The furthest step of a join. */
interface JoinPosition {
  readonly step: HandshakeStep
  readonly sender: SideView
  readonly moment: Moment
  sendings: number
  /** The other end has since sent its own Finished or a batch. That may be the answer, in encrypted form. */
  mayBeAnswered: boolean
  /** How often the other end has since repeated the previous step, which it does if this step does not reach it. */
  askedAgain: number
}

/** How far a join got. */
export class Handshake {
  progress: JoinPosition | null = null
  /** The capture holds a step that occurs only at the start of a connection. */
  isCaptured = false

  get hasReachedGame(): boolean {
    return this.progress !== null && this.progress.step.rank >= FIRST_BATCH
  }

  /** Signalling has begun, and no ICE check has succeeded. */
  get isSeekingPath(): boolean {
    return ['connect_request', 'connect_response', 'binding_request'].includes(this.progress?.step.name ?? '')
  }

  /** Returns whether the record took the join further. */
  follow(record: LayerRecord, sender: SideView, moment: Moment): boolean {
    const { type } = record
    const { progress } = this
    const step = STEP_OF.get(type.name)
    const isAnswer = type.layer === 'batch' || (step?.name === 'finished' && step === progress?.step)
    if (isAnswer && progress?.sender === peerOf(sender)) progress.mayBeAnswered = true
    if (step === undefined) return false
    this.isCaptured ||= !step.isRoutine
    if (progress === null || step.rank > progress.step.rank) {
      this.progress = { step, sender, moment, sendings: 1, mayBeAnswered: false, askedAgain: 0 }
      return true
    }
    if (step === progress.step && sender === progress.sender && isNewSending(record, step)) progress.sendings++
    const isRequestAgain = step.rank === progress.step.rank - 1 && sender !== progress.sender && REPEATED.has(step.name)
    if (isRequestAgain) progress.askedAgain++
    return false
  }
}

/**
 * Whether the record repeats the step. A join has several ICE checks, two channels and fragmented DTLS messages anyway.
 */
function isNewSending(record: LayerRecord, { name, isRoutine }: HandshakeStep): boolean {
  if (isRoutine || name === 'data_channel_open') return false
  const hasOffset = record.type.layer === 'dtls' && record.type.name !== 'encrypted_handshake'
  return !hasOffset || !record.fields()?.numberOf('fragment_offset')
}
