import type { ConnectionView, SessionFacts } from '../../../model/connection.ts'
import { bundledReleases, type Release } from '../layout/releases.ts'
import { Elimination } from './elimination.ts'
import { FIRST_PROTOCOL, type StatedVersion } from './game-version.ts'
import { choiceFor, tooOld, type SchemaChoice } from './schema-choice.ts'

/** What the user said with --game-version and --schema. */
export interface GivenVersion {
  readonly version: StatedVersion | null
  readonly release: Release | null
  /** If true, and neither is given, each packet is read as the newest version that it fits. */
  readonly takesNewestFit: boolean
}

/** Chooses the schema for one connection's packets, from what is known of its version. */
export class ConnectionVersion {
  private overruled: number | null = null
  private chosen: SchemaChoice | null = null

  constructor(
    private readonly connection: ConnectionView,
    private readonly given: GivenVersion,
  ) {}

  /** The protocol number of --game-version, once, right after the connection has stated another. */
  takeOverruled(): number | null {
    const { overruled } = this
    this.overruled = null
    return overruled
  }

  get choice(): SchemaChoice {
    return (this.chosen ??= this.choose())
  }

  /** The connection's facts have changed. A narrower range keeps what the packets so far have ruled out. */
  learn({ protocols }: Partial<SessionFacts>, overruledProtocol: number | null): void {
    this.overruled ??= overruledProtocol
    if (protocols && protocols[1] >= FIRST_PROTOCOL && this.chosen?.kind === 'open') {
      this.chosen.elimination.narrow(...protocols)
    } else {
      this.chosen = null
    }
  }

  private choose(): SchemaChoice {
    const { release, version } = this.given
    const { protocol, protocols, gameVersion } = this.connection
    const [lowest, highest] = protocols ?? [0, Infinity]
    if (release !== null) return { kind: 'known', release }
    if (protocol !== null) {
      return choiceFor({ protocol, version: gameVersion ?? (version?.protocol === protocol ? version.version : null) })
    }
    if (highest < FIRST_PROTOCOL) return tooOld('the framing of its batch is')
    if (this.given.takesNewestFit) {
      const isPossible = ({ protocol }: Release): boolean => protocol >= lowest && protocol <= highest
      return { kind: 'newest_fit', releases: bundledReleases().filter(isPossible) }
    }
    const elimination = new Elimination(bundledReleases())
    elimination.narrow(lowest, highest)
    return { kind: 'open', elimination }
  }
}
