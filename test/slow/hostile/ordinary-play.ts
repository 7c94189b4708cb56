import { readFileSync } from 'node:fs'
import { writeSampleInput } from '../../hostile/sample-play.ts'
import { scratch } from '../../helpers/scratch.ts'

/** A few megabytes of the sample's chunks and play. */
export async function ordinaryPlay() {
  const stem = scratch('play')
  const file = readFileSync(await writeSampleInput(stem, 4))
  return { file, keys: readFileSync(`${stem}.keys`, 'utf8') }
}
