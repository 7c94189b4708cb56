import type { Fields } from '../model/field.ts'
import type { Stamp } from '../model/origin.ts'
import type { ProblemKind } from '../model/problem.ts'
import type { TrackedRecord } from '../protocols/game/state/tracker.ts'
import { firstPlayerOnly, isFromServer, isSpawn, serverFields, type SessionRule } from './rule.ts'

const NO_CREATIVE: ProblemKind = {
  code: 'session.no_creative_content',
  severity: 'warning',
  meaning: 'The player spawned, and `creative_content` never came. An empty one would do',
  cause: 'The server has no creative mode, and leaves the packet out',
  evidence:
    "Only a remark in gophertunnel's creative_content.go says that the game then crashes on opening the inventory",
}
const EMPTY_GROUP: ProblemKind = {
  code: 'session.empty_creative_group',
  severity: 'note',
  meaning: 'A group of `creative_content` has an icon and no items',
  cause: 'The server filters the items, and not their groups',
  evidence: "A remark in Geyser's ItemRegistryPopulator says that the game crashes, but Nukkit sends one in every join",
}
const NO_COMMANDS: ProblemKind = {
  code: 'session.no_commands',
  severity: 'warning',
  meaning: 'The player spawned with commands enabled, and `available_commands` never came',
  cause: 'The server has no commands, and leaves the packet out',
  evidence: 'In 2021 the game crashed on typing a slash: Dragonfly commit 34cab5ea',
}

/** Some servers send both packets just after the spawn. */
const GRACE_SECONDS = 3

/** The client needs the contents of its creative inventory and of its command menu, even if they are empty. */
export const MENUS_RULE: SessionRule = {
  problems: [NO_CREATIVE, EMPTY_GROUP, NO_COMMANDS],
  packets: ['start_game', 'play_status', 'creative_content', 'available_commands', 'disconnect', 'transfer'],
  create: firstPlayerOnly((game) => {
    const sent = new Set<string>()
    let hasCommands = false
    let spawn: Stamp | null = null
    let left: Stamp | null = null
    return {
      see(record) {
        if (!isFromServer(record)) return
        const { name } = record.type
        sent.add(name)
        if (name === 'start_game') hasCommands = serverFields(record)?.numberOf('enable_commands') === 1
        else if (name === 'creative_content') checkGroups(record, serverFields(record))
        else if (name === 'disconnect' || name === 'transfer') left ??= record.origin.stamp
        else if (sent.has('start_game') && isSpawn(record)) spawn ??= record.origin.stamp
      },
      end(end) {
        const last = left ?? (end.closed ?? end).stamp
        if (spawn === null || !game.hasSeenAll || last.elapsed - spawn.elapsed < GRACE_SECONDS) return
        const lack = `the player spawned in frame ${spawn.number}, and the server never sent`
        if (!sent.has('creative_content')) {
          end.report(NO_CREATIVE, 's2c', `${lack} creative_content, which the inventory screen needs`)
        }
        if (hasCommands && !sent.has('available_commands')) {
          end.report(NO_COMMANDS, 's2c', `${lack} available_commands, so the client knows no commands`)
        }
      },
    }
  }),
}

/** There are groups from 1.21.60. Dragonfly sends empty groups that have no icon, and clients play on it. */
function checkGroups(record: TrackedRecord, fields: Fields | null): void {
  if (fields === null) return
  const used = new Set(fields.children(fields.child('items')).map((item) => fields.numberOf('group_index', item)))
  const groups = fields.children(fields.child('groups'))
  const empty = groups.findIndex(
    (group, index) => !used.has(index) && fields.numberOf('network_id', fields.child('icon_item', group)) !== 0,
  )
  if (empty === -1 || used.size === 0) return
  const message = `group ${empty} has an icon and no items`
  record.report(EMPTY_GROUP, message, fields.start(groups[empty]), `groups[${empty}]`)
}
