import { peerOf, type Side } from '../../model/connection.ts'
import type { DissectedRecord } from '../../model/record.ts'
import type { Moment } from './moment.ts'

/** One step of a join, named after the record that shows it. */
export interface Step {
  readonly name: string
  readonly rank: number
  readonly words: string
  /** Where a join must not stop: what to say if it does. `PEER` stands for the end that should have gone on. */
  readonly stall: string | undefined
  /** A connection takes it for as long as it lasts, so it is no sign of an opening. */
  readonly isRoutine: boolean
}

const ROUTINE: ReadonlySet<string> = new Set([
  'frame_set',
  'binding_request',
  'binding_success_response',
  'application_data',
  'batch',
])

const unanswered = (name: string, words: string): readonly string[] => [name, words, `PEER never answered ${words}`]

/** The steps of both transports and then the game's, in the order in which a join takes them. */
const STEPS: readonly Step[] = [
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
  unanswered('request_network_settings', 'Request Network Settings'),
  ['network_settings', 'Network Settings', 'PEER never sent Login'],
  unanswered('login', 'Login'),
  unanswered('server_to_client_handshake', 'the encryption handshake'),
  ['client_to_server_handshake', 'the end of the encryption handshake'],
  ['resource_packs_info', 'the resource packs'],
  ['start_game', 'Start Game'],
  ['set_local_player_as_initialized', "the player's spawn"],
].map(([name, words, stall], rank) => ({ name, rank, words, stall, isRoutine: ROUTINE.has(name) }))

const rankOf = (name: string): number => STEPS.findIndex((step) => step.name === name)
const FIRST_BATCH = rankOf('batch')
const STEP_OF: ReadonlyMap<string, Step> = new Map([
  ...STEPS.map((step): [string, Step] => [step.name, step]),
  // Other records that show the same steps.
  ['ack', STEPS[rankOf('frame_set')]],
  ['nack', STEPS[rankOf('frame_set')]],
  ['encrypted_handshake', STEPS[rankOf('finished')]],
  ['encrypted_record', STEPS[rankOf('application_data')]],
])

/** The furthest step of a join. */
interface Progress {
  readonly step: Step
  readonly sender: Side
  readonly moment: Moment
  sendings: number
  /** The other end has since sent its own Finished, or a batch, which may be an answer that could not be read. */
  mayBeAnswered: boolean
}

/** How far a join got. */
export class Handshake {
  progress: Progress | null = null
  /** The capture holds some step that only an opening has. */
  isCaptured = false

  get hasReachedGame(): boolean {
    return this.progress !== null && this.progress.step.rank >= FIRST_BATCH
  }

  /** Returns whether the record took the join further. */
  follow(record: DissectedRecord, sender: Side, moment: Moment): boolean {
    const { type } = record
    const { progress } = this
    const step = STEP_OF.get(type.name)
    const isAnswer = type.layer === 'batch' || (step?.name === 'finished' && step === progress?.step)
    if (isAnswer && progress?.sender === peerOf(sender)) progress.mayBeAnswered = true
    if (step === undefined) return false
    this.isCaptured ||= !step.isRoutine
    if (progress === null || step.rank > progress.step.rank) {
      this.progress = { step, sender, moment, sendings: 1, mayBeAnswered: false }
      return true
    }
    if (step === progress.step && sender === progress.sender && isNewSending(record, step)) progress.sendings++
    return false
  }
}

/** A join checks several paths and opens two channels, and a DTLS message may take several records. */
function isNewSending(record: DissectedRecord, { name, isRoutine }: Step): boolean {
  if (isRoutine || name === 'data_channel_open') return false
  return record.type.layer !== 'dtls' || !record.fields()?.numberOf('fragment_offset')
}
