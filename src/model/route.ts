import type { Endpoint } from './address.ts'
import type { SideView } from './connection.ts'
import type { Origin } from './origin.ts'
import type { Direction } from './json.ts'

/** When a record became readable, and who sent it. */
export interface Provenance {
  readonly origin: Origin
  /** The sender, if the record belongs to a connection. */
  readonly side: SideView | null
}

/** Who sent a record to whom. It rarely changes between the records of one side. */
export interface Route {
  readonly source: Endpoint
  readonly destination: Endpoint
  readonly carrier: Origin['carrier']
  readonly connection: number | null
  readonly sideIndex: 0 | 1
  readonly direction: Direction | null
}

const CACHED_SIDES = 1024

interface CachedRoute<Made> {
  readonly side: SideView | null
  readonly route: Route
  readonly made: Made
}

/** Caches a value for each side, such as its formatted addresses, until the side's route changes. */
export class RouteCache<Made> {
  private readonly entries = new Map<SideView | null, CachedRoute<Made>>()
  private last: CachedRoute<Made> | undefined

  constructor(private readonly make: (route: Route) => Made) {}

  get(provenance: Provenance): Made {
    const { side } = provenance
    let entry = this.last?.side === side ? this.last : this.entries.get(side)
    if (entry === undefined || !isOn(entry.route, provenance)) {
      if (this.entries.size >= CACHED_SIDES) this.entries.clear()
      const route = routeOf(provenance)
      this.entries.set(side, (entry = { side, route, made: this.make(route) }))
    }
    this.last = entry
    return entry.made
  }

  clear(): void {
    this.entries.clear()
    this.last = undefined
  }
}

function routeOf({ origin: { source, destination, carrier }, side }: Provenance): Route {
  const connection = side?.connection.number ?? null
  return { source, destination, carrier, connection, sideIndex: side?.index ?? 0, direction: side?.direction ?? null }
}

function isOn(route: Route, { origin, side }: Provenance): boolean {
  if (route.source.text !== origin.source.text || route.destination.text !== origin.destination.text) return false
  if (side === null) return route.connection === null
  return route.connection === side.connection.number && route.direction === side.direction
}
