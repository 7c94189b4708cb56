import { CONTENT_INPUTS } from './content-inputs.ts'
import { GAME_INPUTS } from './game-inputs.ts'
import type { HostileInput } from './hostile-input.ts'
import { NETHERNET_INPUTS } from './nethernet-inputs.ts'
import { RAKNET_INPUTS } from './raknet-inputs.ts'

const SINGLE_INPUTS = { ...RAKNET_INPUTS, ...GAME_INPUTS, ...CONTENT_INPUTS, ...NETHERNET_INPUTS }
const FLOODS = Object.entries(SINGLE_INPUTS).filter(([name]) => /flood|unfinished (IP|HTTP)/.test(name))

export const HOSTILE_INPUTS: Record<string, HostileInput> = {
  ...SINGLE_INPUTS,
  'every table full at once': {
    size: 4000,
    testSize: 500,
    codes: ['net.fragments', 'signal.incomplete'],
    *frames(size) {
      for (const [, flood] of FLOODS) yield* flood.frames(size)
    },
  },
}
