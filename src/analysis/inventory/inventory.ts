// One player's slots. The server sets them outright, or confirms a request whose actions say which item went where.
import type { Value } from '../../model/json.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { groupOf, groupsOf, stackOf, UNKNOWN_ITEM, type JsonObject, type ItemStack } from './items.ts'

export interface HeldStack extends ItemStack {
  readonly window: string
  readonly slot: number
  /** The frame that last set the slot. */
  readonly frame: number
}

type SlotAddress = readonly [window: string, slot: number]

/** The player's own windows, in the order in which they are listed. `container`, the open chest, is tracked but not listed. */
const WINDOWS = ['inventory', 'armor', 'offhand', 'ui']
/** Some versions have names for the ids of windows, and some only numbers. */
const WINDOW_IDS: Readonly<Record<string, string>> = { 0: 'inventory', 119: 'offhand', 120: 'armor', 124: 'ui' }
const LAST_OPENED_WINDOW = 100
/** A real client has only a few open requests. The answer to a forgotten request gives counts without item names. */
const MOST_OPEN_REQUESTS = 1024
const OF_OPEN_BLOCK = /^(container|barrel|shulker|furnace_|blast_furnace_|smoker_|brewing_|horse_|crafter)/
/** Where a crafted or creative item appears, until an action moves it. */
const CREATED_OUTPUT: SlotAddress = ['ui', 50]

export class Inventory {
  /** The server has sent the whole inventory, so a slot that is not listed is empty. */
  isComplete = false
  /** By the ids of `creative_content`. */
  creativeItems: ReadonlyMap<Value, ItemStack | null> = new Map()
  private readonly slots = new Map<string, HeldStack>()
  /** The actions of the requests that wait for an answer, by request id. */
  private readonly requests = new RecentTable<Value, JsonObject[]>()
  private frame = 0

  constructor(
    readonly connection: number,
    readonly subClient: number,
    readonly player: string | null,
  ) {}

  stacks(): HeldStack[] {
    const rank = ({ window }: HeldStack): number => WINDOWS.indexOf(window)
    return [...this.slots.values()]
      .filter((stack) => rank(stack) !== -1)
      .sort((a, b) => rank(a) - rank(b) || a.slot - b.slot)
  }

  apply(packet: string, fields: JsonObject, frame: number): void {
    this.frame = frame
    const window = windowOf(fields.window_id ?? fields.inventory_id)
    if (packet === 'inventory_content' && window !== null) {
      this.clear(window)
      groupsOf(fields.input).forEach((item, slot) => this.set([window, slot], stackOf(item)))
      this.isComplete ||= window === 'inventory'
    } else if (packet === 'inventory_slot' && window !== null) {
      this.set([window, Number(fields.slot)], stackOf(fields.item))
    } else if (packet === 'container_open' || packet === 'container_close') {
      this.clear('container')
    }
    const requests = fields.item_stack_request ? [groupOf(fields.item_stack_request)] : groupsOf(fields.requests)
    for (const { request_id, actions } of requests) this.requests.set(request_id, groupsOf(actions))
    this.requests.trim(MOST_OPEN_REQUESTS)
    for (const response of groupsOf(fields.responses)) this.answer(response)
    this.transaction(groupOf(fields.transaction))
  }

  /** The older way to change slots, which the client still uses when it drops or uses up an item. */
  private transaction({ actions, inventory_actions }: JsonObject): void {
    for (const action of groupsOf(inventory_actions ?? groupOf(actions).actions ?? actions)) {
      const window = action.source_type === 'container' ? windowOf(action.window_id ?? action.inventory_id) : null
      if (window !== null) this.set([window, Number(action.slot)], stackOf(action.new_item))
    }
  }

  /** A refused request changes nothing. An accepted one has the final count of each slot, but not its item. */
  private answer({ request_id, status, result, containers }: JsonObject): void {
    const actions = this.requests.get(request_id) ?? []
    this.requests.delete(request_id)
    if ((status ?? result) !== 'ok') return
    const results = actions.flatMap(({ result_items }) => groupsOf(result_items)).map(stackOf)
    this.set(CREATED_OUTPUT, results[0] ?? null)
    for (const action of actions) this.act(action, results)
    for (const container of groupsOf(containers)) {
      for (const stated of groupsOf(container.slots)) {
        const address = addressOf({ ...container, slot: stated.slot })
        const stack = this.get(address) ?? UNKNOWN_ITEM
        const { custom_name: name, durability_correction: damage } = stated
        this.set(address, {
          ...stack,
          count: Number(stated.count),
          ...(typeof name === 'string' && name !== '' && { custom_name: name }),
          ...(typeof damage === 'number' && damage > 0 && { damage }),
        })
      }
    }
    this.set(CREATED_OUTPUT, null)
  }

  private act(action: JsonObject, results: readonly (ItemStack | null)[]): void {
    const { type_id: type, source, destination } = action
    if (type === 'create') return this.set(CREATED_OUTPUT, results[Number(action.result_slot_id)] ?? null)
    if (type === 'craft_creative') {
      const item = this.creativeItems.get(action.item_id ?? action.creative_item_network_id) ?? results[0]
      return this.set(CREATED_OUTPUT, item ? { ...item, count: Infinity } : null)
    }
    if (source === undefined) return
    const [from, to] = [addressOf(groupOf(source)), addressOf(groupOf(destination))]
    const [taken, present] = [this.get(from), this.get(to)]
    if (type === 'swap') {
      this.set(from, present)
      return this.set(to, taken)
    }
    const count = Number(action.count)
    // One result may be taken several times, as when a whole stack is crafted at once.
    if (String(from) !== String(CREATED_OUTPUT)) this.set(from, taken && { ...taken, count: taken.count - count })
    if (destination === undefined) return
    this.set(to, { ...(present ?? taken ?? UNKNOWN_ITEM), count: (present?.count ?? 0) + count })
  }

  private get(address: SlotAddress): ItemStack | null {
    return this.slots.get(String(address)) ?? null
  }

  private set(address: SlotAddress, stack: ItemStack | null): void {
    const [window, slot] = address
    // A request names a slot in one byte, so no window is larger.
    if (stack === null || !(stack.count > 0) || slot > 0xff) this.slots.delete(String(address))
    else this.slots.set(String(address), Object.assign({ window, slot }, stack, { window, slot, frame: this.frame }))
  }

  private clear(window: string): void {
    for (const [key, stack] of this.slots) if (stack.window === window) this.slots.delete(key)
  }
}

function windowOf(id: Value | undefined): string | null {
  const name = WINDOW_IDS[String(id)] ?? String(id)
  if (WINDOWS.includes(name)) return name
  return name === 'first' || name === 'last' || (Number(id) > 0 && Number(id) <= LAST_OPENED_WINDOW)
    ? 'container'
    : null
}

/** Requests name a slot by its role, such as `hotbar` or `anvil_input`, and not by its window. */
function addressOf({ slot_type, container_id, slot, slot_id }: JsonObject): SlotAddress {
  const role = String(groupOf(slot_type).container_id ?? slot_type ?? container_id)
  const number = Number(slot ?? slot_id)
  if (/^(hotbar|inventory)/.test(role)) return ['inventory', number]
  // The offhand has one slot, which requests call 1.
  if (role === 'offhand') return [role, 0]
  if (role === 'armor') return [role, number]
  // The contents of bundles are followed, so that an item keeps its name on the way through one, but are not listed.
  if (role === 'dynamic') return [`bundle ${Number(groupOf(slot_type).dynamic_container_id) % 0x100}`, number]
  return [OF_OPEN_BLOCK.test(role) ? 'container' : 'ui', number]
}
