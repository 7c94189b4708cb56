import type { Stamp } from '../model/origin.ts'
import type { ProblemKind } from '../model/problem.ts'
import type { ConnectionEnd, GameState, TrackedRecord, Tracker } from '../protocols/game/state/tracker.ts'
import { frameOf, isFromServer, perSubClient, wholeFields, type SessionRule } from './rule.ts'

const OPENED_TWICE: ProblemKind = {
  code: 'session.inventory_opened_twice',
  severity: 'error',
  meaning: "The server opens the player's inventory while it is open",
  cause: 'The server answers each `interact`, which a client repeats when the ping is high',
  evidence: "The game crashes: Dragonfly's handler_interact.go",
}
const UNANSWERED: ProblemKind = {
  code: 'session.close_unanswered',
  severity: 'error',
  meaning: "The server does not answer the client's `container_close` with its own",
  cause: 'The server takes the packet for a mere notice',
  evidence: "No later window opens: PocketMine-MP's InventoryManager.php",
}

/** Far more than a round trip, in which the server may have sent something else. */
const ANSWER_SECONDS = 5

export const WINDOWS_RULE: SessionRule = {
  problems: [OPENED_TWICE, UNANSWERED],
  packets: ['container_open', 'container_close', 'change_dimension', 'respawn', 'disconnect', 'transfer'],
  create: perSubClient((game) => new Windows(game)),
}

class Windows implements Tracker {
  /** Only a window that `container_open` opened. A trade opens by itself, and the client closes it as 255. */
  private open: { readonly id: number; readonly isInventory: boolean; readonly frame: number } | null = null
  private closeRequest: Stamp | null = null

  constructor(private readonly game: GameState) {}

  see(record: TrackedRecord): void {
    const { name } = record.type
    const fields = name.startsWith('container_') && this.game.hasSeenAll ? wholeFields(record) : null
    if (fields === null || (name === 'container_close' && isFromServer(record))) {
      this.open = this.closeRequest = null
    } else if (name === 'container_close') {
      if (this.open?.id === fields.numberOf('window_id')) this.closeRequest ??= record.origin.stamp
      this.open = null
    } else if (isFromServer(record)) {
      const isInventory = fields.textOf('window_type') === 'inventory'
      if (isInventory && this.open?.isInventory) {
        record.report(OPENED_TWICE, `the inventory has been open since frame ${this.open.frame}; the game crashes`)
      }
      const overdue = this.overdue(record.origin.stamp)
      if (overdue !== null) record.report(UNANSWERED, overdue)
      this.open = { id: fields.numberOf('window_id'), isInventory, frame: frameOf(record) }
    }
  }

  end(end: ConnectionEnd): void {
    const overdue = this.game.hasSeenAll ? this.overdue((end.closed ?? end).stamp) : null
    if (overdue !== null) end.report(UNANSWERED, 's2c', overdue)
  }

  /** Returns the message only once for each request. */
  private overdue(now: Stamp): string | null {
    const request = this.closeRequest
    if (request === null || now.elapsed - request.elapsed < ANSWER_SECONDS) return null
    this.closeRequest = null
    return `the server never answered the container_close of frame ${request.number}; the client opens no more windows`
  }
}
