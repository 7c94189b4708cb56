import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { records, shared } from '../helpers/cli.ts'

test.each(['plain', 'hashes', '766', 'nethernet-http'])(
  "inventory gives what Dragonfly's %s session ended with",
  (name) => {
    const truth = JSON.parse(readFileSync(shared(`captures/dragonfly/${name}.json`), 'utf8'))
    const [{ slots }] = records('inventory', shared(`captures/dragonfly/${name}.pcap`))
    expect(slots.filter(({ window }: any) => window === 'inventory')).toMatchObject(
      truth.final_inventory.map(({ meta, enchantment, ...item }: any) => ({
        ...item,
        metadata: meta,
        ...(enchantment && { enchantments: [{ id: enchantment.id, level: enchantment.level }] }),
      })),
    )
  },
)
