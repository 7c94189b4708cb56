// The game's side of a join, written from the protocol's description with nothing but Node: batches, tokens and cipher.
import crypto from 'node:crypto'
import zlib from 'node:zlib'
import { compress, uncompress } from 'snappyjs'

export function varint(value: number): Buffer {
  return value < 128 ? Buffer.of(value) : Buffer.concat([Buffer.of((value & 127) | 128), varint(value >>> 7)])
}

export const prefixed = (bytes: Buffer | string) =>
  Buffer.concat([varint(Buffer.byteLength(bytes)), Buffer.from(bytes)])
export const sha256 = (bytes: Buffer) => crypto.createHash('sha256').update(bytes).digest('hex')

/** The bytes after a varint length, and those after them. */
function unprefixed(bytes: Buffer): [Buffer, Buffer] {
  let [length, at] = [0, 0]
  do length += (bytes[at] & 127) * 128 ** at
  while (bytes[at++] > 127)
  return [bytes.subarray(at, at + length), bytes.subarray(at + length)]
}

const same = (bytes: Buffer) => bytes
const marked = (marker: number, pack) => (bytes: Buffer) => Buffer.concat([Buffer.of(marker), pack(bytes)])
const unmarked = (bytes: Buffer) => ({ 0: zlib.inflateRawSync, 1: uncompress, 255: same })[bytes[0]](bytes.subarray(1))
const FRAMINGS = {
  none: [same, same],
  zlib: [zlib.deflateSync, zlib.inflateSync],
  deflate: [zlib.deflateRawSync, zlib.inflateRawSync],
  snappy: [compress, uncompress],
  'marked deflate': [marked(0, zlib.deflateRawSync), unmarked],
  'marked snappy': [marked(1, compress), unmarked],
  'marked none': [marked(255, same), unmarked],
}
export type Framing = keyof typeof FRAMINGS

export const pack = (packets: Buffer[], framing: Framing): Buffer =>
  FRAMINGS[framing][0](Buffer.concat(packets.map(prefixed)))

export function unpack(payload: Buffer, framing: Framing): Buffer[] {
  const packets: Buffer[] = []
  for (let rest = FRAMINGS[framing][1](payload), packet; rest.length > 0; packets.push(packet))
    [packet, rest] = unprefixed(rest)
  return packets
}

const base64url = (value: unknown) =>
  Buffer.from(typeof value === 'string' ? value : JSON.stringify(value)).toString('base64url')
const fromSpki = (spki: string) =>
  crypto.createPublicKey({ key: Buffer.from(spki, 'base64'), format: 'der', type: 'spki' })
export const partOf = (token: string, index: number) =>
  JSON.parse(Buffer.from(token.split('.')[index], 'base64url').toString())

export class Key {
  private readonly pair = crypto.generateKeyPairSync('ec', { namedCurve: 'secp384r1' })
  readonly spki = this.pair.publicKey.export({ format: 'der', type: 'spki' }).toString('base64')

  sign(claims: unknown, header: object = { alg: 'ES384', x5u: this.spki }): string {
    const input = `${base64url(header)}.${base64url(claims)}`
    const signature = crypto.sign('sha384', Buffer.from(input), {
      key: this.pair.privateKey,
      dsaEncoding: 'ieee-p1363',
    })
    return `${input}.${signature.toString('base64url')}`
  }

  agree(spki: string, salt: Buffer): Buffer {
    const secret = crypto.diffieHellman({ privateKey: this.pair.privateKey, publicKey: fromSpki(spki) })
    return crypto.createHash('sha256').update(salt).update(secret).digest()
  }
}

/** The token's claims. Throws unless the key, in either of its forms, has signed it. */
export function verified(token: string, key: string | object = partOf(token, 0).x5u) {
  const [header, payload, signature] = token.split('.')
  const publicKey = typeof key === 'string' ? fromSpki(key) : crypto.createPublicKey({ key: key as any, format: 'jwk' })
  const options = { key: publicKey, dsaEncoding: 'ieee-p1363' as const }
  if (!crypto.verify('sha384', Buffer.from(`${header}.${payload}`), options, Buffer.from(signature, 'base64url'))) {
    throw new Error('the signature is wrong')
  }
  return partOf(token, 1)
}

const fingerprintsOf = (sdp: string) => ({
  fingerprint: [...sdp.matchAll(/^a=fingerprint:(\S+) (\S+)/gm)].map(([, algorithm, digest]) => ({
    algorithm,
    digest,
  })),
})

export function assert(sdp: string, key: Key, claims: object): string {
  const [header, , signature] = key.sign(fingerprintsOf(sdp), { alg: 'ES384' }).split('.')
  const assertion = JSON.stringify({
    token: key.sign({ ...claims, cpk: key.spki }),
    fingerprints: `${header}..${signature}`,
  })
  const value = Buffer.from(JSON.stringify({ idp: { domain: 'self', protocol: 'default' }, assertion })).toString(
    'base64',
  )
  return sdp.replace(/^m=/m, `a=identity:${value}\r\nm=`)
}

/** The claims of a description's identity. Throws unless it is self-signed, and has signed the fingerprints. */
export function asserted(sdp: string) {
  const { idp, assertion } = JSON.parse(Buffer.from(/^a=identity:(\S+)/m.exec(sdp)![1], 'base64').toString())
  const { token, fingerprints } = JSON.parse(assertion)
  const claims = verified(token)
  verified(fingerprints.replace('..', `.${base64url(fingerprintsOf(sdp))}.`), claims.cpk)
  return { ...claims, domain: idp.domain }
}

export const PLAYER = {
  displayName: 'Älex',
  identity: '0b7c1a52-6d3e-4f80-9a11-2c3d4e5f6071',
  XUID: '2535400000000001',
}
/** Its spaces and its long number would not survive parsing. */
export const CLIENT_DATA = `{"ClientRandomId": 9223372036854775807, "ThirdPartyName": "Älex", "SkinData": "${sha256(Buffer.of()).repeat(200)}"}`

const bigEndian = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex')
const littleString = (text: string) => Buffer.concat([bigEndian(Buffer.byteLength(text)).reverse(), Buffer.from(text)])

/** A signed-in player's Login, whose identity an authority has signed. With the player's own key, it is an offline one. */
export function login(protocol: number, key: Key, authority = new Key()): Buffer {
  const chain = [
    key.sign({ identityPublicKey: authority.spki }),
    authority.sign({ identityPublicKey: authority.spki }),
    authority.sign({ identityPublicKey: key.spki, extraData: PLAYER }),
  ]
  const Token = authority.sign(
    { cpk: key.spki, xname: PLAYER.displayName, xid: PLAYER.XUID, iss: 'authority' },
    { alg: 'ES384', ...(authority === key && { x5u: key.spki }) },
  )
  const Certificate = protocol < 944 ? JSON.stringify({ chain }) : undefined
  const identity = protocol < 818 ? { chain } : { AuthenticationType: 0, Certificate, Token }
  const tokens = Buffer.concat([JSON.stringify(identity), key.sign(CLIENT_DATA)].map(littleString))
  return Buffer.concat([Buffer.of(1), bigEndian(protocol), prefixed(tokens)])
}

/** What an offline server makes of a Login. Throws unless it is self-signed with one key throughout. */
export function admit(packet: Buffer) {
  const [tokens] = unprefixed(packet.subarray(5))
  const end = 4 + tokens.readUInt32LE(0)
  const envelope = JSON.parse(tokens.toString('utf8', 4, end))
  const { chain } = envelope.Certificate ? JSON.parse(envelope.Certificate) : envelope
  const claims = verified(envelope.Token || chain[0])
  const key: string = claims.cpk ?? claims.identityPublicKey
  const clientData = tokens.toString('utf8', end + 4)
  verified(clientData, key)
  return { envelope, chain, claims, key, clientData: Buffer.from(clientData.split('.')[1], 'base64url').toString() }
}

export const requestSettings = (protocol: number) => Buffer.concat([varint(193), bigEndian(protocol)])
export const settings = (framing: Framing) =>
  Buffer.from(`8f010100${framing.includes('snappy') ? '01' : '00'}00000000000000`, 'hex')
export const handshake = (key: Key, salt: Buffer) =>
  Buffer.concat([Buffer.of(3), prefixed(key.sign({ salt: salt.toString('base64') }))])
export const tokenOf = (packet: Buffer) => unprefixed(packet.subarray(1))[0].toString()
export const LOGIN_SUCCESS = Buffer.from('0200000000', 'hex')
/** As from protocol 712 on. */
export const disconnect = (message: string) => Buffer.concat([Buffer.of(5, 0, 0), prefixed(message), prefixed('')])
/** A `script_message`, which carries any bytes. */
export const filler = (name: string, bytes: Buffer) => Buffer.concat([varint(177), prefixed(name), prefixed(bytes)])

/** One direction of RakNet's encryption. */
export class Stream {
  private counter = 0n
  private readonly cipher

  constructor(
    private readonly key: Buffer,
    protocol: number,
    create: typeof crypto.createCipheriv | typeof crypto.createDecipheriv,
  ) {
    this.cipher =
      protocol < 431
        ? create('aes-256-cfb8', key, key.subarray(0, 16))
        : create('aes-256-gcm', key, key.subarray(0, 12))
  }

  seal(payload: Buffer, checksum?: Buffer): Buffer {
    const right = this.checksum(payload)
    return this.cipher.update(Buffer.concat([payload, checksum ?? right]))
  }

  /** Null if the checksum is wrong. */
  open(sealed: Buffer): Buffer | null {
    const bytes = this.cipher.update(sealed)
    return this.checksum(bytes.subarray(0, -8)).equals(bytes.subarray(-8)) ? bytes.subarray(0, -8) : null
  }

  private checksum(payload: Buffer): Buffer {
    const counter = Buffer.alloc(8)
    counter.writeBigUInt64LE(this.counter++)
    return crypto.createHash('sha256').update(counter).update(payload).update(this.key).digest().subarray(0, 8)
  }
}

/** Things that arrive, to be awaited one by one. */
export class Inbox<Item> {
  private readonly items: Item[] = []
  private readonly waiting: ((item: Item) => void)[] = []

  push(item: Item): void {
    if (this.waiting.length > 0) this.waiting.shift()!(item)
    else this.items.push(item)
  }

  async next(): Promise<Item> {
    return this.items.length > 0 ? this.items.shift()! : new Promise((resolve) => this.waiting.push(resolve))
  }
}

/** Carries batches: a RakNet connection, or a reliable data channel. */
export interface Carrier {
  send(batch: Buffer): void
  next(): Promise<Buffer>
}

export interface GameOptions {
  protocol: number
  framing: Framing
  /** `announced` is NetherNet's way: the handshake passes, and nothing is encrypted. */
  encryption: 'on' | 'off' | 'announced'
}

/** One end of a game connection. */
export class Game {
  readonly key = new Key()
  framing: Framing
  /** Hears each packet that this end sends or receives. */
  log: (event: 'sent' | 'received', packet: Buffer) => void = () => {}
  private outgoing: Stream | null = null
  private incoming: Stream | null = null

  constructor(
    private readonly carrier: Carrier,
    private readonly options: GameOptions,
  ) {
    this.framing = options.protocol < 554 ? options.framing : 'none'
  }

  send(...packets: Buffer[]): void {
    for (const packet of packets) this.log('sent', packet)
    this.sendPayload(pack(packets, this.framing))
  }

  sendPayload(payload: Buffer, checksum?: Buffer): void {
    this.carrier.send(this.outgoing?.seal(payload, checksum) ?? payload)
  }

  async receive(): Promise<Buffer[]> {
    const packets = unpack((await this.receivePayload())!, this.framing)
    for (const packet of packets) this.log('received', packet)
    return packets
  }

  async receivePayload(): Promise<Buffer | null> {
    const batch = await this.carrier.next()
    return this.incoming === null ? batch : this.incoming.open(batch)
  }

  async sendLogin(packet: Buffer = login(this.options.protocol, this.key)): Promise<void> {
    if (this.options.protocol >= 554) {
      this.send(requestSettings(this.options.protocol))
      await this.receive()
    }
    this.framing = this.options.framing
    this.send(packet)
  }

  /** As the client. */
  async join(packet?: Buffer): Promise<void> {
    await this.sendLogin(packet)
    const [first] = await this.receive()
    if (first[0] !== 3) return
    const serverKey = partOf(tokenOf(first), 0).x5u
    this.encrypt(this.key.agree(serverKey, Buffer.from(verified(tokenOf(first)).salt, 'base64')))
    this.send(Buffer.of(4))
    await this.receive()
  }

  async receiveLogin(): Promise<Buffer> {
    if (this.options.protocol >= 554) {
      await this.receive()
      this.send(settings(this.options.framing))
    }
    this.framing = this.options.framing
    return (await this.receive())[0]
  }

  /** As the server. */
  async admit() {
    const player = admit(await this.receiveLogin())
    if (this.options.encryption !== 'off') {
      const salt = crypto.randomBytes(16)
      this.send(handshake(this.key, salt))
      this.encrypt(this.key.agree(player.key, salt))
      await this.receive()
    }
    this.send(LOGIN_SUCCESS)
    return player
  }

  private encrypt(key: Buffer): void {
    if (this.options.encryption !== 'on') return
    this.outgoing = new Stream(key, this.options.protocol, crypto.createCipheriv)
    this.incoming = new Stream(key, this.options.protocol, crypto.createDecipheriv)
  }
}
