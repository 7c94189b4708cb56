// What `record` knows about a connection beyond the captured client traffic. docs/recording.md describes the keys.

/** The name of the records that hold a report. */
export const PROXY_REPORT_NAME = 'proxy_report'
export const PROXY_EVENTS = [
  'client_stuck',
  'connected',
  'server_silent',
  'server_answering',
  'ended',
  'edited',
  'transferred',
] as const
export const PROXY_ENDERS = ['client', 'server', 'proxy'] as const
/** `stopped` and the last three are the proxy's own causes. */
export const PROXY_CAUSES = [
  'closed',
  'silent',
  'unreachable',
  'stopped',
  'dial_failed',
  'overflow',
  'oversized',
] as const

/** The counts are of datagrams on the leg between the proxy and the server, from its start. */
export interface ProxyReport {
  readonly event: (typeof PROXY_EVENTS)[number]
  readonly ended_by?: (typeof PROXY_ENDERS)[number]
  readonly cause?: (typeof PROXY_CAUSES)[number]
  /** One sentence. */
  readonly reason?: string
  /** How long ago each end was last heard. */
  readonly client_silence_ms?: number
  readonly server_silence_ms?: number
  readonly sent?: number
  readonly resent?: number
  readonly received?: number
  /** The server's numbered datagrams that never came. */
  readonly missed?: number
  readonly rtt_ms?: number
}

/** A recording stores each report as JSON in a made-up IPv4 packet with this experimental protocol number. */
export const REPORT_IP_PROTOCOL = 253

export interface AddressedReport extends ProxyReport {
  /** The client's endpoint, which names the connection. */
  readonly client: string
}

export function hasServerVanished({ ended_by, cause }: ProxyReport): boolean {
  return ended_by === 'server' && (cause === 'silent' || cause === 'unreachable')
}
