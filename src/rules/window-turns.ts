// Windows open and close in turn.
import type { ProblemKind } from '../model/problem.ts'
import { reportField } from './fields/field-check.ts'
import { frameOf, isFromServer, perSubClient, wholeFields, type SessionRule } from './rule.ts'

const OUT_OF_TURN: ProblemKind = {
  code: 'session.window_order',
  severity: 'warning',
  meaning: 'The server opens a window over another, closes one that is not open, or marks its own close as an answer',
  cause: 'A plugin switches menus without waiting for the close, or leaves `server` false',
  evidence: "Windows misbehave: Geyser issue 4497, PocketMine-MP's InventoryManager.php, ViaBedrock's InventoryPackets",
}

/** The client closes these with no packet, or opens them by itself. */
const UNTRACKED = /^(lectern|inventory|command_block|structure_editor|jigsaw_editor)$/

export const WINDOW_TURNS_RULE: SessionRule = {
  problems: [OUT_OF_TURN],
  packets: ['container_open', 'container_close', 'update_trade', 'update_equipment', 'change_dimension', 'respawn'],
  create: perSubClient((game) => {
    let open: { readonly id: number; readonly frame: number } | null = null
    let hasOpenedAny = false
    /** How many of the client's closes the server has not answered yet. */
    let answersOwed = 0
    return {
      see(record) {
        const { name } = record.type
        const fields = name.startsWith('container_') && game.hasSeenAll ? wholeFields(record) : null
        hasOpenedAny ||= name !== 'container_close' && /^(container|update)_/.test(name)
        const former = open
        open = null
        if (fields === null) return
        const say = (field: string, text: string): void => reportField(record, OUT_OF_TURN, fields.child(field), text)
        const id = fields.numberOf('window_id')
        if (!isFromServer(record)) {
          answersOwed++
        } else if (name === 'container_open') {
          // Closes that were never answered must not add up, and excuse every later mistake.
          answersOwed = Math.min(answersOwed, 1)
          // PocketMine-MP's menu plugins repeat the packet until the client shows the window.
          if (former !== null && former.id !== id) {
            say(
              'window_id',
              `opens window ${id} while window ${former.id} of frame ${former.frame} is open; the client refuses it`,
            )
          }
          if (!UNTRACKED.test(fields.textOf('window_type'))) open = { id, frame: frameOf(record) }
        } else if (answersOwed > 0) {
          answersOwed--
          // A window may have been opened while the answer was on its way.
          if (former?.id !== id) open = former
        } else if (!hasOpenedAny && game.server.tables.hasStarted) {
          say('window_id', `closes window ${id}, and the server has opened none; the client may lose its HUD`)
        } else if (former?.id === id && fields.numberOf('server') === 0) {
          say('server', 'is false, although the client did not ask to close the window; the client reports a violation')
        }
      },
    }
  }),
}
