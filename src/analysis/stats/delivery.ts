// What the records of RakNet, SCTP and ICE say about loss and delay.
import { ABSENT, type Fields } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import { DeliveryLog } from './delivery-log.ts'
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
  const { deliveries } = receiver
  if (deliveries === null) return
  for (const range of fields.children(fields.child('ranges'))) {
    const min = fields.numberOf('min', range)
    const first = deliveries.widen(min)
    const last = first + fields.numberOf('max', range) - min
    if (!(first <= last)) continue
    if (facts.isNack) {
      deliveries.reportLost(first, last)
    } else {
      deliveries.acknowledge(first, last, timeOf(record))
      deliveries.reportReceived(first, last)
    }
  }
}

function followFrameSet(fields: Fields, seconds: number, sender: Flow, facts: DatagramFacts): void {
  const sequence = fields.numberOf('sequence')
  if (Number.isNaN(sequence)) return
  const deliveries = (sender.deliveries ??= new DeliveryLog(24))
  const number = deliveries.widen(sequence)
  facts.isCopy = fields.child('copy') !== ABSENT
  if (facts.isCopy) return deliveries.copy(number, seconds)
  facts.resends = fields.numberOf('resends') || 0
  deliveries.send(number, seconds, facts.bytes, facts.resends > 0)
  if (fields.child('after_ack') === ABSENT) return
  sender.missing--
  deliveries.acknowledge(number, number, NaN)
}

export function followSctp(record: LayerRecord, sender: Flow, receiver: Flow, facts: DatagramFacts): void {
  const { name } = record.type
  const fields = record.fields()
  if (fields === null) return
  const deliveries = (sender.deliveries ??= new DeliveryLog(32))
  if (name === 'missing_data') {
    sender.missing += fields.numberOf('count') || 0
  } else if (name === 'sack') {
    followSack(fields, timeOf(record), (receiver.deliveries ??= new DeliveryLog(32)), facts)
  } else if ((name === 'data' || name === 'i_data') && fields.child('tsn') !== ABSENT) {
    const isResend = hasProblem(record, 'sctp.resend')
    if (isResend) facts.resends++
    deliveries.send(deliveries.widen(fields.numberOf('tsn')), timeOf(record), facts.bytes, isResend)
  }
}

/** The holes between a SACK's blocks are what RakNet would put in a NACK. */
function followSack(fields: Fields, seconds: number, deliveries: DeliveryLog, facts: DatagramFacts): void {
  if (fields.child('cumulative_tsn') === ABSENT) return
  let reached = deliveries.widen(fields.numberOf('cumulative_tsn'))
  deliveries.acknowledge(-Infinity, reached, seconds)
  for (const block of fields.children(fields.child('gap_blocks'))) {
    if (fields.child('last_tsn', block) === ABSENT) return
    const first = deliveries.widen(fields.numberOf('first_tsn', block))
    facts.isNack = true
    deliveries.reportLost(reached + 1, first - 1)
    reached = deliveries.widen(fields.numberOf('last_tsn', block))
    if (first <= reached) deliveries.acknowledge(first, reached, seconds)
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
