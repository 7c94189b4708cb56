import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import type { Outcome } from '../../api/run.ts'
import type { ReadingOptions } from '../../input/files/capture-reading.ts'
import { Trouble } from '../../support/trouble.ts'
import { LogFile } from '../log-file.ts'
import type { Browser } from './browser.ts'
import type { WritePrompt } from './keys.ts'

/** `sources` are the files that the run reads. `outcome` returns null until the input has ended. */
export function writePrompt(
  sources: readonly string[],
  reading: ReadingOptions,
  outcome: () => Outcome | null,
): WritePrompt {
  function* writing({ records, selection: { filter } }: Browser, file: LogFile): Generator<void, string> {
    const { archive } = records
    try {
      for (let index = 0; index < archive.size; index++) {
        yield
        const record = archive.get(index)
        file.add(record, filter?.matches(record) ?? true)
      }
      return file.finish(outcome())
    } finally {
      file.close()
    }
  }

  return (browser) => {
    let confirmed = ''
    return {
      label: 'write to',
      accept(text) {
        const path = text.trim().replace(/^~(?=\/)/, homedir())
        if (existsSync(path) && confirmed !== path) {
          confirmed = path
          throw new Trouble(`${path} exists: press Enter again to replace it`)
        }
        const steps = writing(
          browser,
          new LogFile(path, {
            sources,
            reading,
            isFiltered: browser.filterText !== '',
            mayReplace: confirmed === path,
          }),
        )
        // Start the generator now, since its `finally` removes the draft file only if it has started.
        steps.next()
        browser.start({ label: 'writing', steps })
      },
    }
  }
}
