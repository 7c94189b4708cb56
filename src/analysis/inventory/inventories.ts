import { ABSENT, type Fields } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import { contextOf } from '../../protocols/game/layout/packet-context.ts'
import { Inventory } from './inventory.ts'
import { groupsOf, stackOf } from './items.ts'

/** The packets that change a player's slots, each with the side that must send it, or null for both. */
const SENDERS: ReadonlyMap<string, string | null> = new Map([
  ...['inventory_content', 'inventory_slot', 'item_stack_response', 'container_open', 'creative_content'].map(
    (name) => [name, 's2c'] as const,
  ),
  ...['item_stack_request', 'player_auth_input'].map((name) => [name, 'c2s'] as const),
  ...['inventory_transaction', 'container_close'].map((name) => [name, null] as const),
])

/** Applies each player's packets to that player's inventory. */
export class Inventories {
  /** Packets about items whose fields could not be read. */
  unread = 0
  private readonly byPlayer = new Map<string, Inventory>()
  /** A server sends every player the same list of about 2,000 items, so the last is kept for the next player. */
  private creative: { readonly bytes: Buffer; readonly items: Inventory['creativeItems'] } | null = null

  all(): Inventory[] {
    const known = [...this.byPlayer.values()].filter(
      (inventory) => inventory.isComplete || inventory.stacks().length > 0,
    )
    return known.sort((a, b) => a.connection - b.connection || a.subClient - b.subClient)
  }

  see(record: LayerRecord): void {
    const { side, type, header } = record
    const sender = type.layer === 'game' ? SENDERS.get(type.name) : undefined
    if (sender === undefined || side === null || (sender ?? side.direction) !== (side.direction ?? sender)) return
    const fields = record.fields()
    if (fields === null || !contextOf(record)?.isWhole) return void this.unread++
    if (type.name === 'player_auth_input' && !changesItems(fields)) return
    const { number, player } = side.connection
    const subClient = (side.direction === 'c2s' ? header?.sender : header?.target) ?? 0
    const key = `${number} ${subClient}`
    const inventory = this.byPlayer.get(key) ?? new Inventory(number, subClient, subClient === 0 ? player : null)
    this.byPlayer.set(key, inventory)
    if (type.name !== 'creative_content') return inventory.apply(type.name, fields.object(), record.origin.stamp.number)
    if (!this.creative?.bytes.equals(record.bytes)) {
      const entries = groupsOf(fields.value(fields.child('items')))
      const items = new Map(
        entries.map((entry) => [entry.entry_id ?? entry.stack_id ?? entry.runtime_id, stackOf(entry.item)]),
      )
      this.creative = { bytes: Buffer.from(record.bytes), items }
    }
    inventory.creativeItems = this.creative.items
  }
}

function changesItems(input: Fields): boolean {
  return input.child('item_stack_request') !== ABSENT || input.child('transaction') !== ABSENT
}
