import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import type { LogWriter } from '../../output/log/log-writer.ts'
import { count } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { LogFile } from '../log-file.ts'
import type { Browser } from './browser.ts'
import type { WritePrompt } from './keys.ts'
import { CONCERN } from './records.ts'

/** `sources` are the files that the run reads. `whyIncomplete` says what else the log lacks, if anything. */
export function writePrompt(
  sources: readonly string[],
  isRedacted: boolean,
  whyIncomplete: (writer: LogWriter) => string | null,
): WritePrompt {
  function* writing({ records, selection: { filter } }: Browser, file: LogFile): Generator<void, string> {
    const { archive, concerns } = records
    try {
      for (let index = 0; index < archive.size; index++) {
        yield
        const record = archive.get(index)
        if (record.type.layer === 'game') file.writer.add(record, filter?.matches(record) ?? true)
        else if (concerns.at(index) !== CONCERN.none) file.writer.add(record)
      }
      file.finish(whyIncomplete(file.writer))
      return `wrote ${count(file.writer.packets, 'game packet')} to ${file.path}`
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
          new LogFile(path, sources, browser.filterText ? 'a filter chose the packets' : null, isRedacted),
        )
        // Only a job that has begun removes its draft when it is stopped.
        steps.next()
        browser.start({ label: 'writing', steps })
      },
    }
  }
}
