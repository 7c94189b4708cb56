import { readFileSync } from 'node:fs'
import { writeSampleInput } from './sample-play.ts'
import { scratch } from '../../helpers/scratch.ts'

/** A few megabytes of the benchmark's capture. */
export async function ordinaryPlay() {
  const stem = scratch('play')
  const file = readFileSync(await writeSampleInput(stem, 4))
  return { file, keys: readFileSync(`${stem}.keys`, 'utf8') }
}
