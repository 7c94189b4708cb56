// The flags with which `record` and `replay` change the traffic.
import type { EditOptions } from '../api/replay.ts'
import { Trouble } from '../support/trouble.ts'
import { repeatable, single } from './flags.ts'

const group = 'Changing the traffic:'

export const EDIT_FLAGS = {
  drop: repeatable({ describe: 'Do not send the packets that match this filter', group }),
  set: repeatable({ describe: 'Change a field, as in start_game.player_position.y=64', group }),
  pace: single({ describe: 'Send one packet at a time, this many milliseconds apart', group }),
} as const

interface EditFlags {
  readonly drop?: string[] | undefined
  readonly set?: string[] | undefined
  readonly pace?: string | undefined
}

/** A packet is dropped if it matches any of the filters. */
export function editOptions({ drop, set, pace }: EditFlags): EditOptions {
  if (drop?.some((filter) => filter.trim() === '')) throw new Trouble('--drop takes a filter, such as add_entity')
  const anyOf = drop && (drop.length === 1 ? drop[0] : drop.map((filter) => `(${filter})`).join(' || '))
  return { drop: anyOf, set, pace: numberFlag('--pace', pace) }
}

export function numberFlag(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined
  if (!/^\s*(\d+\.?\d*|\.\d+)\s*$/.test(text)) throw new Trouble(`${flag} takes a number; not "${text}"`)
  return Number(text)
}
