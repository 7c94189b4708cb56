import type { Endpoint } from '../model/address.ts'
import { LIMITS } from '../support/limits.ts'

export type Transport = 'RakNet' | 'NetherNet'
export type End = 'client' | 'server'

export const OTHER_END: Readonly<Record<End, End>> = { client: 'server', server: 'client' }
/** What one end can make the proxy keep: a message that is still coming, and a full queue for the other end. */
export const mostHeldBytes = (): number => LIMITS.messageBytes + 3 * LIMITS.proxyQueueBytes

/** The sentences that both transports have. */
export const SAY = {
  givenUp: (client: Endpoint, cause: string): string => `the connection of ${client.text} is given up: ${cause}`,
  silent: (end: End): string => `the ${end} has been silent for ${LIMITS.proxySilenceSeconds} seconds`,
  holdsTooMuch: (end: End): string =>
    `the ${end} has sent more than the limit of ${mostHeldBytes()} bytes that cannot be passed on`,
  full: (): string => `a client is turned away at the limit of ${LIMITS.proxiedPlayers} players`,
}

/** Hears all that passes between the clients and the proxy. No method may block, and bytes are borrowed. */
export interface Tap {
  datagram(source: Endpoint, destination: Endpoint, bytes: Buffer): void
  /** A client has opened a TCP connection. */
  connection(client: Endpoint, proxy: Endpoint): StreamTap
  /** One line of a key log. It comes before the first datagram that needs it. */
  secret(line: string): void
}

export interface StreamTap {
  data(sender: 'client' | 'proxy', bytes: Buffer): void
  close(): void
}

/** What every part of the proxy is given. */
export interface ProxyContext {
  readonly server: Endpoint
  readonly tap: Tap
  /** Tells the user, in one sentence. */
  say(message: string): void
  /** The server did not answer on this transport. Finds out why, and tells the user. */
  reportUnanswered(transport: Transport): void
}

/** The half of the proxy that serves one transport. */
export interface Service {
  /** Delivers what is on its way, as far as that is quick, and says goodbye to every end. */
  stop(): Promise<void>
}
