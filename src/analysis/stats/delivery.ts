// What the records of RakNet, SCTP and ICE say about loss and delay.
import type { DissectedRecord } from '../../model/record.ts'
import { ABSENT, type Fields } from '../../model/fields.ts'
import { Flight } from './flight.ts'
import type { Flow, Passage } from './flow.ts'
import { RoundTrips } from './round-trips.ts'

export function followRakNet(record: DissectedRecord, sender: Flow, receiver: Flow, passage: Passage): void {
  const { name } = record.type
  const tape = record.fields()
  if (tape === null) return
  if (name === 'frame_set') return followFrameSet(tape, timeOf(record), sender, passage)
  if (name !== 'ack' && name !== 'nack') return
  passage.isNack = name === 'nack'
  receiver.missing += tape.numberOf('missing') || 0
  const { flight } = receiver
  if (flight === null) return
  for (const range of tape.children(tape.child('ranges'))) {
    const min = tape.numberOf('min', range)
    const first = flight.widen(min)
    const last = first + tape.numberOf('max', range) - min
    if (!(first <= last)) continue
    if (passage.isNack) {
      flight.reportLost(first, last)
    } else {
      flight.acknowledge(first, last, timeOf(record))
      flight.reportReceived(first, last)
    }
  }
}

function followFrameSet(tape: Fields, seconds: number, sender: Flow, passage: Passage): void {
  const sequence = tape.numberOf('sequence')
  if (Number.isNaN(sequence)) return
  const flight = (sender.flight ??= new Flight(24))
  const number = flight.widen(sequence)
  passage.isCopy = tape.child('copy') !== ABSENT
  if (passage.isCopy) return flight.copy(number, seconds)
  passage.resends = tape.numberOf('resends') || 0
  flight.send(number, seconds, passage.bytes, passage.resends > 0)
  if (tape.child('after_ack') === ABSENT) return
  sender.missing--
  flight.acknowledge(number, number, NaN)
}

export function followSctp(record: DissectedRecord, sender: Flow, receiver: Flow, passage: Passage): void {
  const { name } = record.type
  const tape = record.fields()
  const flight = (sender.flight ??= new Flight(32))
  if (tape === null) return
  if (name === 'missing_data') {
    sender.missing += tape.numberOf('count')
  } else if (name === 'sack') {
    followSack(tape, timeOf(record), (receiver.flight ??= new Flight(32)), passage)
  } else if ((name === 'data' || name === 'i_data') && tape.child('tsn') !== ABSENT) {
    const isResend = hasProblem(record, 'sctp.resend')
    if (isResend) passage.resends++
    flight.send(flight.widen(tape.numberOf('tsn')), timeOf(record), passage.bytes, isResend)
  }
}

/** The holes between a SACK's blocks are what RakNet would put in a NACK. */
function followSack(tape: Fields, seconds: number, flight: Flight, passage: Passage): void {
  if (tape.child('cumulative_tsn') === ABSENT) return
  let reached = flight.widen(tape.numberOf('cumulative_tsn'))
  flight.acknowledge(-Infinity, reached, seconds)
  for (const block of tape.children(tape.child('gap_blocks'))) {
    if (tape.child('last_tsn', block) === ABSENT) return
    const first = flight.widen(tape.numberOf('first_tsn', block))
    passage.isNack = true
    flight.reportLost(reached + 1, first - 1)
    reached = flight.widen(tape.numberOf('last_tsn', block))
    if (first <= reached) flight.acknowledge(first, reached, seconds)
  }
}

/** ICE checks go on for as long as the connection does, and give a round trip with no key. */
export function followIce(record: DissectedRecord, sender: Flow, receiver: Flow): void {
  const { name } = record.type
  if (name !== 'binding_request' && name !== 'binding_success_response') return
  const id = record.fields()?.textOf('transaction_id') ?? ''
  if (name === 'binding_request') {
    sender.iceCheck = { id, seconds: sender.iceCheck?.id === id ? NaN : timeOf(record) }
  } else if (receiver.iceCheck?.id === id) {
    receiver.iceRoundTrips ??= new RoundTrips()
    receiver.iceRoundTrips.add(timeOf(record) - receiver.iceCheck.seconds)
    receiver.iceCheck = null
  }
}

export function hasProblem(record: DissectedRecord, code: string): boolean {
  return record.problems().some((problem) => problem.code === code)
}

function timeOf({ origin: { stamp } }: DissectedRecord): number {
  return stamp.seconds === null ? NaN : stamp.elapsed
}
