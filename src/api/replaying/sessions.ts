// Reads the recording, and says what a replay of it will lack.
import type { Role } from '../../endpoint/link.ts'
import { userRelease } from '../../protocols/game/layout/releases.ts'
import { withOpening, withoutPacks } from '../../replay/opening.ts'
import { RecordedWorld } from '../../replay/recorded-world.ts'
import { ScriptReader } from '../../replay/script-reader.ts'
import { hasPacket, type Session } from '../../replay/script.ts'
import { count, quote } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { openSource, readingOptionsOf } from '../arguments.ts'
import { filterFrom } from '../filter.ts'
import type { Source } from '../options.ts'
import type { ReplayJob } from '../replay.ts'
import { incompleteReason, run } from '../run.ts'
import { editsOf } from './edit-options.ts'

/** Returns the sessions to play. A played server has exactly one. Throws Trouble if there is none. */
export async function readSessions(
  source: Source,
  role: Role,
  job: ReplayJob,
  say: (message: string) => void,
): Promise<Session[]> {
  const { frameLimit, raknetPorts } = job
  const reading = { ...readingOptionsOf({ ...job, reveal: true }), frameLimit, raknetPorts }
  const filter = filterFrom(job.filter, reading)
  const edits = editsOf(job, reading)
  const release = reading.schema === undefined ? null : userRelease(reading.schema)
  const reader = new ScriptReader({
    role,
    edits,
    release,
    reading: { schema: reading.schema, reveal: job.reveal },
    isChosen: (record) => filter?.matches(record) ?? true,
  })
  let refusal: Trouble | null = null
  const outcome = await run(openSource(source, job.signal), reading, { onProgress: job.onProgress }, (record) => {
    try {
      if (refusal === null) reader.see(record)
    } catch (error) {
      if (!(error instanceof Trouble)) throw error
      refusal = error
    }
  })
  if (refusal !== null) throw refusal

  const { name, trouble } = outcome
  const recorded = reader.sessions()
  const unseen = trouble?.message ?? incompleteReason(outcome)
  const playable = recorded.flatMap((session) => withOpening(session, role) ?? [])
  if (trouble !== null && (playable.length === 0 || job.signal?.aborted)) throw trouble
  if (playable.length === 0) {
    const lacking = role === 'client' ? 'a Login' : 'a Login or a start_game'
    const what = filter === null ? 'no connection' : 'no connection that matches the filter and'
    throw new Trouble(
      `${name} has ${what} that can be played, for which it needs ${lacking}${unseen ? `; ${unseen}` : ''}`,
    )
  }
  const joined = playable.filter((session) => hasPacket(session, 'start_game'))
  const [served] = [...joined, ...playable]
  const sessions = role === 'client' ? playable : [served.isAnonymized ? withoutPacks(served) : served]
  // A session without its key would end at the handshake, and the replay would wrongly pass.
  if (unseen !== null && sessions.some(isUndecrypted)) throw new Trouble(`the session cannot be read: ${unseen}`)

  if (trouble !== null) job.onCutShort?.(trouble.message)
  if (unseen !== null) say(`only what could be read is played: ${unseen}`)
  if (playable.length < recorded.length) {
    say(`${count(recorded.length - playable.length, 'connection')} cannot be played, because the join was not recorded`)
  }
  if (sessions.length < playable.length) {
    const [{ connection, player }] = sessions
    const named = `connection ${connection}${player === null ? '' : `, of ${quote(player)}`}`
    say(`the recording has ${count(playable.length, 'connection')}, and ${named} is played; -Y chooses another`)
  }
  for (const flag of edits.unused()) say(`${flag} applies to none of the ${role}'s packets`)
  for (const line of new Set(sessions.flatMap((session) => limitationsOf(session, role)))) say(line)
  return sessions
}

function isUndecrypted({ packets }: Session): boolean {
  return packets.at(-1)?.name === 'server_to_client_handshake'
}

function limitationsOf(session: Session, role: Role): string[] {
  const { packetsWithoutBytes, isBlanked, isAnonymized } = session
  const advice =
    role === 'client' && hasPacket(session, 'command_request')
      ? '; its commands work only if it was made with --keep command_request.command'
      : ''
  return [
    ...(packetsWithoutBytes > 0
      ? [`the recording has no bytes for ${count(packetsWithoutBytes, 'packet')}, which will be left out`]
      : []),
    ...(isAnonymized
      ? [`this copy is anonymized, so its names, texts and skins are made up, and it has no packs${advice}`]
      : []),
    ...(isBlanked && !isAnonymized
      ? ['in this copy, secrets such as pack keys and passwords are blanked, and are sent so']
      : []),
    ...(role === 'server' ? new RecordedWorld(session).limitations() : []),
  ]
}
