import { pcapFile } from './frames.ts'
import { Conversation, type Exchange } from './raknet.ts'
import { scratch } from './scratch.ts'

/** Writes a capture of a 1.21.50 server that sends these packets, a batch for each. */
export function serverCapture(name: string, packets: Buffer[], exchange: Exchange = {}): string {
  const conversation = new Conversation({ key: null }).open(exchange)
  for (const packet of packets) conversation.send('s2c', packet)
  return scratch(`${name}.pcap`, pcapFile(conversation.frames))
}
