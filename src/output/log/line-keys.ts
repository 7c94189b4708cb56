// The keys of a log's line, as JSON text in which each key follows a comma. Stringifying an object for each packet took
// a tenth of the time of `-w`, so the keys that repeat are cached.
import type { LayerRecord } from '../../model/record.ts'
import { RouteCache } from '../../model/route.ts'
import { memoised } from '../../support/memoised.ts'
import { safeJson } from '../escape.ts'

const CACHED_TEXTS = 1024

/** Keys whose value is undefined are left out. */
export function keysOf(values: object): string {
  const json = safeJson(values)
  return json === '{}' ? '' : `,${json.slice(1, -1)}`
}

export class LineKeys {
  private readonly quoted = memoised(CACHED_TEXTS, (text: string) => safeJson(text))
  private readonly routes = new RouteCache(({ connection, direction, source, destination }) =>
    keysOf({
      ...(connection !== null && { connection, direction }),
      source: source.text || undefined,
      destination: destination.text || undefined,
    }),
  )

  /** The record's frame, and who sent it to whom. */
  route(record: LayerRecord): string {
    const { side, origin, channel } = record
    const transport = side?.connection.transport
    let keys = `,"frame":${origin.stamp.number}${this.routes.get(record)}`
    if (transport === 'raknet' || transport === 'nethernet') keys += `,"transport":"${transport}"`
    return channel === null ? keys : `${keys},"channel":"${channel}"`
  }

  /** The route, the version and the name of a game packet. `isSelective` says that its connection lacks packets. */
  packet(record: LayerRecord, isSelective: boolean): string {
    const { protocol = null, protocols = null, gameVersion = null } = record.side?.connection ?? {}
    let keys = this.route(record)
    if (protocol !== null) keys += `,"protocol":${protocol}`
    else if (protocols !== null) keys += keysOf({ protocols })
    if (gameVersion !== null) keys += `,"version":${this.quoted(gameVersion)}`
    if (isSelective) keys += ',"selective":true'
    return `${keys},"name":${this.quoted(record.type.name)}`
  }
}
