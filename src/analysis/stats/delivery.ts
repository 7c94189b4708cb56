// What the records of RakNet, SCTP and ICE say about loss and delay.
import type { LayerRecord } from '../../model/record.ts'
import { DeclaredFields } from './declared-fields.ts'
import { Flight } from './flight.ts'
import type { Flow, DatagramFacts } from './flow.ts'
import { RoundTrips } from './round-trips.ts'

export function followRakNet(record: LayerRecord, sender: Flow, receiver: Flow, facts: DatagramFacts): void {
  const { name } = record.type
  const fields = DeclaredFields.of(record)
  if (name === 'frame_set') return followFrameSet(fields, timeOf(record), sender, facts)
  if (name !== 'ack' && name !== 'nack') return
  facts.isNack = name === 'nack'
  if (name === 'ack') receiver.missing += fields.number('missing') || 0
  const { flight } = receiver
  if (flight === null) return
  for (const range of fields.items('ranges')) {
    const min = range.number('min')
    const first = flight.widen(min)
    const last = first + range.number('max') - min
    if (!(first <= last)) continue
    if (facts.isNack) {
      flight.reportLost(first, last)
    } else {
      flight.acknowledge(first, last, timeOf(record))
      flight.reportReceived(first, last)
    }
  }
}

function followFrameSet(fields: DeclaredFields, seconds: number, sender: Flow, facts: DatagramFacts): void {
  const sequence = fields.number('sequence')
  if (Number.isNaN(sequence)) return
  const flight = (sender.flight ??= new Flight(24))
  const number = flight.widen(sequence)
  facts.isCopy = fields.has('copy')
  if (facts.isCopy) return flight.copy(number, seconds)
  facts.resends = fields.number('resends') || 0
  flight.send(number, seconds, facts.bytes, facts.resends > 0)
  if (!fields.has('after_ack')) return
  sender.missing--
  flight.acknowledge(number, number, NaN)
}

export function followSctp(record: LayerRecord, sender: Flow, receiver: Flow, facts: DatagramFacts): void {
  const { name } = record.type
  const fields = DeclaredFields.of(record)
  const flight = (sender.flight ??= new Flight(32))
  if (name === 'missing_data') {
    sender.missing += fields.number('count') || 0
  } else if (name === 'sack') {
    followSack(fields, timeOf(record), (receiver.flight ??= new Flight(32)), facts)
  } else if ((name === 'data' || name === 'i_data') && fields.has('tsn')) {
    const isResend = hasProblem(record, 'sctp.resend')
    if (isResend) facts.resends++
    flight.send(flight.widen(fields.number('tsn')), timeOf(record), facts.bytes, isResend)
  }
}

/** The holes between a SACK's blocks are what RakNet would put in a NACK. */
function followSack(fields: DeclaredFields, seconds: number, flight: Flight, facts: DatagramFacts): void {
  if (!fields.has('cumulative_tsn')) return
  let reached = flight.widen(fields.number('cumulative_tsn'))
  flight.acknowledge(-Infinity, reached, seconds)
  for (const block of fields.items('gap_blocks')) {
    if (!block.has('last_tsn')) return
    const first = flight.widen(block.number('first_tsn'))
    facts.isNack = true
    flight.reportLost(reached + 1, first - 1)
    reached = flight.widen(block.number('last_tsn'))
    if (first <= reached) flight.acknowledge(first, reached, seconds)
  }
}

/** ICE checks go on for as long as the connection does, and give a round trip with no key. */
export function followIce(record: LayerRecord, sender: Flow, receiver: Flow): void {
  const { name } = record.type
  if (name !== 'binding_request' && name !== 'binding_success_response') return
  const id = DeclaredFields.of(record).text('transaction_id')
  if (name === 'binding_request') {
    sender.iceCheck = { id, seconds: sender.iceCheck?.id === id ? NaN : timeOf(record) }
  } else if (receiver.iceCheck?.id === id) {
    receiver.iceRoundTrips ??= new RoundTrips()
    receiver.iceRoundTrips.add(timeOf(record) - receiver.iceCheck.seconds)
    receiver.iceCheck = null
  }
}

export function hasProblem(record: LayerRecord, code: string): boolean {
  return record.problems().some((problem) => problem.code === code)
}

function timeOf({ origin: { stamp } }: LayerRecord): number {
  return stamp.seconds === null ? NaN : stamp.elapsed
}
