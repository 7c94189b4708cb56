declare module 'pcap-parser' {
  import type { EventEmitter } from 'node:events'

  export interface GlobalHeader {
    readonly majorVersion: number
    readonly linkLayerType: number
  }

  export interface PacketHeader {
    readonly timestampSeconds: number
    readonly timestampMicroseconds: number
    /** The parser reads this many bytes after the `packetHeader` event. */
    capturedLength: number
    readonly originalLength: number
  }

  export interface Parser {
    /** The bytes not yet parsed. Unless it is null, the parser copies it and the next chunk into a new buffer. */
    buffer: Buffer | null
    on(event: 'globalHeader', listener: (header: GlobalHeader) => void): this
    on(event: 'packetHeader', listener: (header: PacketHeader) => void): this
    /** The data is a slice of whatever the stream gave. */
    on(event: 'packetData', listener: (data: Buffer) => void): this
    on(event: 'error', listener: (error: Error) => void): this
  }

  export function parse(stream: EventEmitter & { pause(): void; resume(): void }): Parser
}
