// Validates the options of a replay, before the recording is read.
import type { Role } from '../../endpoint/link.ts'
import { keysBeside } from '../../input/files/key-files.ts'
import { Trouble } from '../../support/trouble.ts'
import type { Source } from '../options.ts'
import { checkPcapngName, refuseInput } from '../recording/capture-name.ts'
import type { ReplayJob } from '../replay.ts'

/** Throws Trouble for a name that does not fit pcapng, or that is the recording's own or its key file's. */
export function checkNewName({ file, keys = [] }: ReplayJob, source: Source): void {
  if (file === undefined) return
  const paths = [source].flat().filter((part) => typeof part === 'string')
  checkPcapngName('replay', file)
  refuseInput(file, paths, 'the recording itself')
  refuseInput(file, [...keys, ...keysBeside(paths).map(({ path }) => path)], 'a key file')
}

/** Throws Trouble for options that are invalid or do not go together. Returns the end that is played. */
export function checkJob({ to, listen, client, transport, speed, wait, timeout, linger }: ReplayJob): Role {
  if ((to === undefined) === (listen === undefined && client === undefined)) {
    throw new Trouble(
      'give either --to HOST[:PORT] to play the client, or --listen PORT or a command to play the server',
    )
  }
  if (to === undefined && wait !== undefined) throw new Trouble('--wait waits for a server, so it needs --to')
  if (to === undefined && transport !== undefined) throw new Trouble('--transport needs --to: a client chooses its own')
  if (transport !== undefined && transport !== 'raknet' && transport !== 'nethernet') {
    throw new Trouble(`--transport takes raknet or nethernet; not "${transport}"`)
  }
  for (const [flag, value] of Object.entries({ speed, wait, timeout })) {
    if (value !== undefined && !(value > 0)) throw new Trouble(`--${flag} takes a number above 0`)
  }
  if (linger !== undefined && !(linger >= 0)) throw new Trouble('--linger takes a number of seconds')
  return to === undefined ? 'server' : 'client'
}
