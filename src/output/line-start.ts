import type { Stamp } from '../model/origin.ts'
import { RouteCache, type Provenance, type Route } from '../model/route.ts'
import type { ByteWriter } from './byte-writer.ts'

const KEPT_ROUTES = 1024

/**
 * Writes how a record's line starts: its frame and time, and then its route. Most records of a frame share both, and
 * formatting them for each was a tenth of a run.
 */
export class LineStart {
  private readonly routes: RouteCache<Buffer>
  /** The last line's, and its place in the output. */
  private stamp: Stamp | null = null
  private route: Buffer | null = null
  private start = 0
  private end = 0

  constructor(
    private readonly out: ByteWriter,
    private readonly writeStamp: (stamp: Stamp) => void,
    formatRoute: (route: Route) => string,
  ) {
    this.routes = new RouteCache((route) => Buffer.from(formatRoute(route)))
  }

  write(provenance: Provenance): void {
    const { out, routes } = this
    const { stamp } = provenance.origin
    const route = routes.get(provenance)
    if (stamp === this.stamp && route === this.route && out.repeat(this.start, this.end)) return
    this.stamp = stamp
    this.route = route
    this.start = out.position
    this.writeStamp(stamp)
    out.bytes(route)
    this.end = out.position
    if (routes.size > KEPT_ROUTES) routes.clear()
  }

  /** For when `formatRoute` would give other text than it did. */
  forgetRoutes(): void {
    this.routes.clear()
  }
}
