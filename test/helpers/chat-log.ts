import { scratch } from './scratch.ts'

function text(value: string): Buffer {
  const bytes = Buffer.from(value)
  const length = bytes.length < 128 ? [bytes.length] : [bytes.length | 0x80, bytes.length >> 7]
  return Buffer.concat([Buffer.from(length), bytes])
}

/** A raw Text packet of protocol 766: id 9, type 0, no translation, the message, and three empty strings. */
export const chatPacket = (message: string) => Buffer.concat([Buffer.from([9, 0, 0]), text(message), Buffer.alloc(3)])

type Entry = string | Buffer | [connection: number, packet: string | Buffer]

/** The lines of a packet log in which the server sends these messages or packets. */
export function chatLines(entries: Entry[]): string {
  const lines = entries.map((entry) => {
    const [connection, packet] = Array.isArray(entry) ? entry : [1, entry]
    const hex = (typeof packet === 'string' ? chatPacket(packet) : packet).toString('hex')
    return JSON.stringify({ connection, direction: 's2c', protocol: 766, hex })
  })
  return `${lines.join('\n')}\n`
}

export const chatLog = (name: string, entries: Entry[]) => scratch(`${name}.ndjson`, chatLines(entries))

/** The width of a line whose only wide characters are Chinese. */
export const columnsOf = (line: string) => [...line].length + (line.match(/[\u3000-\u9fff\uff00-\uff60]/g)?.length ?? 0)
