import crypto from 'node:crypto'
import { EventEmitter } from 'node:events'
import { syncBuiltinESMExports } from 'node:module'

/** `client` is `ip:port`. Only a server knows it: bedrock-protocol's client does not tell which port it sends from. */
type KeyListener = (key: Buffer, client: string | null) => void

/** The part of bedrock-protocol's Client and Player that matters here. */
interface LibraryConnection {
  readonly secretKeyBytes?: unknown
  readonly connection?: { readonly address?: string | { readonly hash?: string } }
}

/**
 * Finds keys without loading bedrock-protocol, so it does not matter where or how that is installed or bundled.
 * A connection makes its decipher, and in the same tick emits `join` or `login`. The first shows that a key may be
 * Bedrock's, and the second proves it and gives the address.
 */
export function watchConnectionKeys(listener: KeyListener): void {
  /** Null except during a tick in which such a decipher was made. */
  let candidates: Set<unknown> | null = null
  crypto.createDecipheriv = spiedOn(crypto.createDecipheriv, (_, [, key, iv]) => {
    if (startsWithItsIv(key, iv)) (candidates ??= watchEventsForOneTick()).add(key)
  })
  syncBuiltinESMExports()

  function watchEventsForOneTick(): Set<unknown> {
    const keys = new Set<unknown>()
    const { emit } = EventEmitter.prototype
    const watched = spiedOn(emit, (emitter: LibraryConnection) => {
      const key = emitter?.secretKeyBytes
      if (keys.delete(key)) listener(key as Buffer, clientOf(emitter))
    })
    EventEmitter.prototype.emit = watched
    process.nextTick(() => {
      candidates = null
      if (EventEmitter.prototype.emit === watched) EventEmitter.prototype.emit = emit
    })
    return keys
  }
}

/** Bedrock takes the IV from the key's own first bytes. */
function startsWithItsIv(key: unknown, iv: unknown): boolean {
  return Buffer.isBuffer(key) && key.length === 32 && Buffer.isBuffer(iv) && key.subarray(0, iv.length).equals(iv)
}

/** The same function in every respect, except that `spy` sees each call first. */
function spiedOn<Original extends (...args: never[]) => unknown>(
  original: Original,
  spy: (self: never, args: unknown[]) => void,
): Original {
  return new Proxy(original, {
    apply(target, self, args): unknown {
      spy(self as never, args)
      return Reflect.apply(target, self, args)
    },
  })
}

/** The RakNet back ends write an address as `ip/port` or `ip:port`. */
function clientOf({ connection }: LibraryConnection): string | null {
  const address = typeof connection?.address === 'object' ? connection.address?.hash : connection?.address
  const [, ip, port] = /^\[?([\da-f.:]+)\]?[/:](\d+)$/i.exec(String(address)) ?? []
  if (ip === undefined) return null
  return ip.includes(':') ? `[${ip}]:${port}` : `${ip}:${port}`
}
