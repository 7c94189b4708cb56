import type { StreamTap, Tap } from '../../endpoint/tap.ts'
import type { Endpoint } from '../../model/address.ts'
import type { AddressedReport } from '../../model/proxy-report.ts'
import { interfaceBlock, LINK_RAW_IP, packetBlock, secretsBlock, sectionBlock } from '../../output/pcapng/blocks.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { reportFrame, TCP_FLAG, tcpFrame, udpFrame } from './ip-frames.ts'

const LONGEST_SEGMENT = 32_768
const ABOUT =
  "The client's leg of a proxied connection, and in IP protocol 253 the proxy's reports. IP, UDP and TCP headers are made up from the real addresses."

/** Turns what the proxy sees into a stream of pcapng blocks. */
export class Recording implements Tap {
  frames = 0

  /** `push` is given whole blocks, which it may keep. */
  constructor(private readonly push: (blocks: Buffer) => void) {
    push(Buffer.concat([sectionBlock('bedshark record', [ABOUT]), interfaceBlock(LINK_RAW_IP)]))
  }

  datagram(source: Endpoint, destination: Endpoint, bytes: Buffer): void {
    this.frame(udpFrame(source, destination, bytes))
  }

  report(report: AddressedReport): void {
    this.frame(reportFrame(JSON.stringify(report)))
  }

  secret(line: string): void {
    this.push(secretsBlock(`${line}\n`))
  }

  connection(client: Endpoint, server: Endpoint): StreamTap {
    const ends = { client: { endpoint: client, sequence: 0 }, server: { endpoint: server, sequence: 0 } }
    const segment = (sender: keyof typeof ends, flags: number, bytes: Buffer = NO_BYTES): void => {
      const [from, to] = sender === 'client' ? [ends.client, ends.server] : [ends.server, ends.client]
      this.frame(
        tcpFrame(from.endpoint, to.endpoint, { sequence: from.sequence, acknowledged: to.sequence, flags }, bytes),
      )
      from.sequence += flags & (TCP_FLAG.syn | TCP_FLAG.fin) ? 1 : bytes.length
    }
    segment('client', TCP_FLAG.syn)
    segment('server', TCP_FLAG.syn | TCP_FLAG.ack)
    segment('client', TCP_FLAG.ack)
    return {
      data(sender, bytes): void {
        for (let at = 0; at < bytes.length; at += LONGEST_SEGMENT) {
          segment(sender, TCP_FLAG.ack, bytes.subarray(at, at + LONGEST_SEGMENT))
        }
      },
      close(): void {
        segment('client', TCP_FLAG.fin | TCP_FLAG.ack)
        segment('server', TCP_FLAG.fin | TCP_FLAG.ack)
      },
    }
  }

  private frame(bytes: Buffer): void {
    this.frames++
    this.push(packetBlock({ microseconds: (performance.timeOrigin + performance.now()) * 1000, bytes }))
  }
}
