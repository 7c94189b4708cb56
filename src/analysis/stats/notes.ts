// Plain sentences about a connection. A sentence is given only where the whole connection's records support it.
import { grouped, percent, several, who } from '../../output/text/words.ts'
import type { ConnectionLog } from './connection-log.ts'
import type { Flow } from './flow.ts'
import type { Moment } from './moment.ts'
import { oneSidedSilence, stallOf, type ConnectionOutcome } from './outcome.ts'

/** Loss gets a note from this share on, provided that at least FEWEST_NOTABLE units were lost. */
const NOTABLE_SHARE = 0.02
const HEAVY_SHARE = 0.05
const FEWEST_NOTABLE = 5
/** A closing connection repeats its last frames a few times, so resends get a note only from this many on. */
const MANY_RESENDS = 10
/** Every path carries a datagram of this size: it is the least that IPv4 allows, without the headers. */
const SAFE_BYTES = 576 - 28
const FEWEST_UNACKNOWLEDGED = 3

export function notesOn(log: ConnectionLog, ending: ConnectionOutcome, captureEnd: Moment): string[] {
  const flows = log.flows.toSorted((a, b) => Number(a.side.direction === 's2c') - Number(b.side.direction === 's2c'))
  return [
    ending.kind === 'unanswered' ? null : stallOf(log, captureEnd)?.sentence,
    silenceBeforeEnd(log),
    loweredMtu(log),
    ...flows.map((flow) => unacknowledgedSizes(flow, log.peerOf(flow))),
    ...flows.map((flow) => networkLoss(flow, log)),
    ...flows.map((flow) => captureLoss(flow, log)),
    log.connection.isLogged ? 'a packet log does not know datagrams, resends or round trips' : oneWay(log, ending),
    copies(log),
    undecryptedPackets(log),
    log.gaps > 0 && `game packets are lacking in ${several(log.gaps, 'place')}, and are not counted`,
    otherTraffic(log),
  ].filter((note) => typeof note === 'string')
}

/** A timeout looks like this: one end stops, and the other closes the connection some seconds later. */
function silenceBeforeEnd(log: ConnectionLog): string | null {
  const silence = log.termination && oneSidedSilence(log)
  if (!silence?.moment || !log.termination || log.termination.sender === silence.by) return null
  const isTimeout = log.termination.moment.seconds - silence.moment.seconds > 1
  return isTimeout ? `before that, after frame ${silence.moment.frame}, ${silence.sentence}` : null
}

function loweredMtu({ firstProbe, lastProbe, handshake }: ConnectionLog): string | null {
  if (lastProbe >= firstProbe || handshake.progress?.step.name === 'open_connection_request_1') return null
  return `the client lowered its MTU from ${grouped(firstProbe)} to ${grouped(lastProbe)} before the server answered`
}

function unacknowledgedSizes({ deliveries, side }: Flow, { lastHeard }: Flow): string | null {
  if (deliveries === null || lastHeard === null || deliveries.largestAcknowledged === 0) return null
  const { sendings, largest } = deliveries.ignored(lastHeard.seconds)
  if (sendings < FEWEST_UNACKNOWLEDGED || largest <= SAFE_BYTES) return null
  return (
    `no datagram above ${grouped(deliveries.largestAcknowledged)} bytes was acknowledged, although ${who(side)} kept ` +
    `sending up to ${grouped(largest)} bytes: the path may drop large datagrams, so try a lower MTU`
  )
}

function networkLoss({ deliveries, side }: Flow, log: ConnectionLog): string | null {
  if (deliveries === null) return null
  const { lost, span, resent, sent } = deliveries
  const unit = unitOf(log)
  if (lost >= FEWEST_NOTABLE && lost >= span * NOTABLE_SHARE) {
    const verb = unit === 'chunk' ? 'lost or reordered' : 'lost'
    const figures = `${grouped(lost)} of ${several(span, `numbered ${unit}`)} (${percent(lost, span)})`
    return `${lost >= span * HEAVY_SHARE ? 'heavy loss: ' : ''}the network ${verb} ${figures} from ${who(side)}`
  }
  if (resent < MANY_RESENDS || resent < sent * HEAVY_SHARE) return null
  const figures = `${grouped(resent)} of ${several(sent, `numbered ${unit}`)} (${percent(resent, sent)})`
  return `${figures} from ${who(side)} hold resends: data or its acknowledgements came late or never`
}

function captureLoss({ missing, side }: Flow, log: ConnectionLog): string | null {
  if (missing === 0) return null
  return `the capture lacks ${several(missing, unitOf(log))} from ${who(side)} that the network did deliver`
}

function oneWay(log: ConnectionLog, ending: ConnectionOutcome): string | null {
  const unheard = log.flows.find(({ lastHeard }) => lastHeard === null)
  if (unheard === undefined || ending.kind === 'unanswered' || log.peerOf(unheard).datagrams < 2) return null
  return `the capture holds nothing from ${who(unheard.side)}, so it may have recorded only one direction`
}

function copies({ flows: [first, second], connection: { alsoSeenAs, transport } }: ConnectionLog): string | null {
  if (alsoSeenAs !== null) {
    const ends = alsoSeenAs.map(({ text }) => text).join(' and ')
    return `seen on both sides of an address translation, also between ${ends}: the copies are not counted as traffic`
  }
  const [copied, datagrams] = [first.copies + second.copies, first.datagrams + second.datagrams]
  // If merged captures have different clocks, copies are recognised only among numbered datagrams.
  const numbered = transport === 'raknet' ? (first.deliveries?.sent ?? 0) + (second.deliveries?.sent ?? 0) : 0
  if (copied < FEWEST_NOTABLE || copied < (numbered || datagrams) * 0.9) return null
  return 'datagrams are seen twice, as when a capture covers two interfaces: the copies are not counted as traffic'
}

function undecryptedPackets({ undecrypted, undecryptedReason, connection }: ConnectionLog): string | null {
  if (undecrypted === 0) return null
  const what =
    connection.transport === 'raknet' ? several(undecrypted, 'batch', 'batches') : several(undecrypted, 'DTLS record')
  const why = undecryptedReason && `, because ${undecryptedReason}`
  return `${what} stayed encrypted${why}: a Disconnect and its message would be hidden there`
}

function otherTraffic({ isBedrock, connection, raknetVersion }: ConnectionLog): string | null {
  if (isBedrock) return null
  if (connection.transport !== 'raknet') return 'this is WebRTC, and nothing shows that it is NetherNet'
  if (raknetVersion !== null) return `this is RakNet version ${raknetVersion}, which is not Bedrock's`
  return 'this is RakNet, and nothing shows that it is Bedrock'
}

function unitOf({ connection }: ConnectionLog): 'datagram' | 'chunk' {
  return connection.transport === 'raknet' ? 'datagram' : 'chunk'
}
