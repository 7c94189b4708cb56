import { BATCH_ID } from '../../model/bedrock.ts'
import { CONNECTION_REQUEST_ID } from '../../protocols/raknet/control.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'
import type { ClientDetails } from '../dial-options.ts'
import type { Link } from '../link.ts'
import type { ListenerOptions } from '../listener-options.ts'
import type { ClientPath, Ports } from '../ports.ts'
import { CONTROL_ID, randomGuid, readOffline, reply1, reply2, requestAccepted, timeIn, usableMtu } from './handshake.ts'
import { RakNetLink } from './link.ts'
import { isConnectedDatagram } from './wire.ts'

/** The server's side of RakNet's handshake. It accepts any RakNet version. */
export class RakNetListener {
  /**
   * The three tables are keyed by client address. This one holds the RakNet version from Open Connection Request 1,
   * until the link exists.
   */
  private readonly versions = new RecentTable<string, number>()
  /** Links still in the handshake. They have their own table, so a flood of them cannot evict a connected client. */
  private readonly pending = new RecentTable<string, RakNetLink>()
  private readonly connected = new Map<string, RakNetLink>()
  private guid = randomGuid()
  private isStopped = false

  constructor(
    ports: Ports,
    private readonly options: ListenerOptions,
    private readonly accept: (link: Link, details: ClientDetails) => void,
  ) {
    ports.onDatagram(options.tap, (datagram, path) => this.receive(datagram, path))
  }

  stop(): void {
    this.isStopped = true
    for (const link of this.pending.values()) link.end('closed')
  }

  private receive(datagram: Buffer, path: ClientPath): void {
    const key = path.client.text
    const link = this.connected.get(key) ?? this.pending.get(key)
    if (link?.receive(datagram) || isConnectedDatagram(datagram) || this.isStopped) return
    const message = readOffline(datagram)
    const mtu = usableMtu(message?.fields.numberOf('mtu') ?? 0)
    if (message?.name === 'open_connection_request_1') {
      this.versions.set(key, message.fields.numberOf('raknet_version') || 0)
      this.versions.trim(LIMITS.pendingClients)
      path.send(reply1(this.guid, mtu))
    } else if (message?.name === 'open_connection_request_2') {
      const guid = BigInt(message.fields.textOf('client_guid'))
      const raknetVersion = this.versions.get(key)
      // With no new Request 1 before it, this is a retransmission.
      if (link === undefined || raknetVersion !== undefined) {
        link?.end('closed')
        this.startLink(path, { transport: 'raknet', raknetVersion, guid, mtu })
      }
      path.send(reply2(this.guid, path.client, mtu))
    } else {
      this.options.onUnconnected(datagram, { ...path, send: (reply) => this.sendUnconnected(reply, path) })
    }
  }

  /**
   * A server must have the same GUID in its pongs and its handshake, so the handshake adopts the GUID of forwarded
   * pongs.
   */
  private sendUnconnected(reply: Buffer, path: ClientPath): void {
    const message = readOffline(reply)
    if (message?.name === 'unconnected_pong') this.guid = BigInt(message.fields.textOf('server_guid'))
    path.send(reply)
  }

  private startLink({ client, send }: ClientPath, details: ClientDetails & { readonly mtu: number }): void {
    const key = client.text
    const link: RakNetLink = new RakNetLink({
      peer: client,
      mtu: details.mtu,
      transmit: send,
      onHandshake: (content) => {
        if (content[0] === CONNECTION_REQUEST_ID) link.sendMessage(requestAccepted(client, timeIn(content, 'time')))
        // The first batch can overtake New Incoming Connection.
        if (content[0] !== CONTROL_ID.newIncomingConnection && content[0] !== BATCH_ID) return
        link.isOpen = true
        this.pending.delete(key)
        this.versions.delete(key)
        this.connected.set(key, link)
        this.accept(link, details)
      },
      onReleased: () => void (link.isOpen ? this.connected : this.pending).delete(key),
    })
    this.versions.delete(key)
    this.pending.set(key, link)
    this.pending.trim(LIMITS.pendingClients, (evicted) => evicted.end('closed'))
  }
}
