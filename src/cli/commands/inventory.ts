import type { Argv } from 'yargs'
import { Inventories } from '../../analysis/inventory/inventories.ts'
import { inventoryJson, inventoryText } from '../../analysis/inventory/inventory-output.ts'
import { writeJsonList } from '../../output/json/json-list.ts'
import { withCaptureOperand } from '../capture-operand.ts'
import { CLIENT_STATE_FLAGS, CLIENT_STATE_FORMATS, reportClientState } from '../client-state.ts'
import { chosenFormat } from '../flags.ts'
import type { Terminal } from '../terminal.ts'

export function addInventoryCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'inventory [capture]',
    'The items that each player held, and the frame that set each slot',
    (yargs) =>
      withCaptureOperand(yargs)
        .options(CLIENT_STATE_FLAGS)
        .example('$0 inventory join.pcap', 'At the end of the capture')
        .example('$0 inventory join.pcap -c 200', 'After frame 200'),
    async (flags) => {
      const format = chosenFormat(flags, CLIENT_STATE_FORMATS)
      const inventories = new Inventories()
      await reportClientState(flags, terminal, { subject: 'inventory', contents: 'items' }, inventories, (held) => {
        const palette = terminal.palette(flags.color)
        if (format !== 'text') writeJsonList(terminal.out, format === 'json', held.map(inventoryJson))
        else terminal.out.text(held.map((inventory) => inventoryText(palette, inventory)).join('\n'))
      })
    },
  )
}
