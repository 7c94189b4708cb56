// What the records of RakNet, SCTP and ICE say about loss and delay.
import { ABSENT, type Fields } from '../../model/fields.ts'
import type { LayerRecord } from '../../model/record.ts'
import { DeliveryLog } from './flight.ts'
import type { Flow, DatagramFacts } from './flow.ts'
import { RoundTrips } from './round-trips.ts'

export function followRakNet(record: LayerRecord, sender: Flow, receiver: Flow, facts: DatagramFacts): void {
  const { name } = record.type
  const fields = record.fields()
  if (fields === null) return
  if (name === 'frame_set') return followFrameSet(fields, timeOf(record), sender, facts)
  if (name !== 'ack' && name !== 'nack') return
  facts.isNack = name === 'nack'
  if (name === 'ack') receiver.missing += fields.numberOf('missing') || 0
  const { flight } = receiver
  if (flight === null) return
  for (const range of fields.children(fields.child('ranges'))) {
    const min = fields.numberOf('min', range)
    const first = flight.widen(min)
    const last = first + fields.numberOf('max', range) - min
    if (!(first <= last)) continue
    if (facts.isNack) {
      flight.reportLost(first, last)
    } else {
      flight.acknowledge(first, last, timeOf(record))
      flight.reportReceived(first, last)
    }
  }
}

function followFrameSet(fields: Fields, seconds: number, sender: Flow, facts: DatagramFacts): void {
  const sequence = fields.numberOf('sequence')
  if (Number.isNaN(sequence)) return
  const flight = (sender.flight ??= new DeliveryLog(24))
  const number = flight.widen(sequence)
  facts.isCopy = fields.child('copy') !== ABSENT
  if (facts.isCopy) return flight.copy(number, seconds)
  facts.resends = fields.numberOf('resends') || 0
  flight.send(number, seconds, facts.bytes, facts.resends > 0)
  if (fields.child('after_ack') === ABSENT) return
  sender.missing--
  flight.acknowledge(number, number, NaN)
}

export function followSctp(record: LayerRecord, sender: Flow, receiver: Flow, facts: DatagramFacts): void {
  const { name } = record.type
  const fields = record.fields()
  if (fields === null) return
  const flight = (sender.flight ??= new DeliveryLog(32))
  if (name === 'missing_data') {
    sender.missing += fields.numberOf('count') || 0
  } else if (name === 'sack') {
    followSack(fields, timeOf(record), (receiver.flight ??= new DeliveryLog(32)), facts)
  } else if ((name === 'data' || name === 'i_data') && fields.child('tsn') !== ABSENT) {
    const isResend = hasProblem(record, 'sctp.resend')
    if (isResend) facts.resends++
    flight.send(flight.widen(fields.numberOf('tsn')), timeOf(record), facts.bytes, isResend)
  }
}

/** The holes between a SACK's blocks are what RakNet would put in a NACK. */
function followSack(fields: Fields, seconds: number, flight: DeliveryLog, facts: DatagramFacts): void {
  if (fields.child('cumulative_tsn') === ABSENT) return
  let reached = flight.widen(fields.numberOf('cumulative_tsn'))
  flight.acknowledge(-Infinity, reached, seconds)
  for (const block of fields.children(fields.child('gap_blocks'))) {
    if (fields.child('last_tsn', block) === ABSENT) return
    const first = flight.widen(fields.numberOf('first_tsn', block))
    facts.isNack = true
    flight.reportLost(reached + 1, first - 1)
    reached = flight.widen(fields.numberOf('last_tsn', block))
    if (first <= reached) flight.acknowledge(first, reached, seconds)
  }
}

/** ICE checks go on for as long as the connection does, and give a round trip with no key. */
export function followIce(record: LayerRecord, sender: Flow, receiver: Flow): void {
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

export function hasProblem(record: LayerRecord, code: string): boolean {
  return record.problems().some((problem) => problem.code === code)
}

function timeOf({ origin: { stamp } }: LayerRecord): number {
  return stamp.seconds === null ? NaN : stamp.elapsed
}
