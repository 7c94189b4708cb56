import { escapeControls } from '../../output/escape.ts'
import type { Palette } from '../../output/palette.ts'
import { table } from '../../output/text/table.ts'
import { count, listed, quote } from '../../support/text.ts'
import type { HeldStack, Inventory } from './inventory.ts'

export function inventoryJson(inventory: Inventory): object {
  const { connection, subClient, player, isComplete } = inventory
  return { connection, sub_client: subClient, player, complete: isComplete, slots: inventory.stacks() }
}

export function inventoryText(palette: Palette, inventory: Inventory): string {
  const { connection, subClient, player, isComplete } = inventory
  const stacks = inventory.stacks()
  const who = `connection ${connection}${subClient > 0 ? `, sub-client ${subClient}` : player === null ? '' : ` (${player})`}`
  const heading = `${palette.strong(escapeControls(who))}: ${listed(count(stacks.length, 'stack'), !isComplete && 'and the other slots are not known')}\n`
  const rows = stacks.map((stack) => [
    stack.window,
    stack.slot,
    stack.frame,
    stack.count,
    escapeControls(itemText(stack)),
  ])
  return rows.length === 0
    ? heading
    : `${heading}\n${table(palette, ['Window', 'Slot', 'Frame', 'Count', 'Item'], rows)}\n`
}

function itemText({
  name,
  network_id: id,
  metadata,
  custom_name: title,
  damage,
  enchantments = [],
}: HeldStack): string {
  const item = name ?? (id === null ? 'an item that the capture does not name' : `item ${id}`)
  return listed(
    title === undefined ? item : `${item} ${quote(title)}`,
    Boolean(metadata) && `metadata ${metadata}`,
    Boolean(damage) && `damage ${damage}`,
    enchantments.length > 0 && count(enchantments.length, 'enchantment'),
  )
}
