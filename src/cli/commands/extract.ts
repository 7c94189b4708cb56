import type { Argv } from 'yargs'
import { Extractor } from '../../analysis/extract/extractor.ts'
import { escapeControls } from '../../output/escape.ts'
import { JsonList } from '../../output/json/json-list.ts'
import { adviceFor } from '../../protocols/registry.ts'
import { count } from '../../support/text.ts'
import { memoised } from '../../support/memoised.ts'
import { Trouble } from '../../support/trouble.ts'
import { capturePaths, openInterruptible, withCaptureOperand } from '../capture-operand.ts'
import { ExtractFolder } from '../extract-folder.ts'
import { CAPTURE_FLAGS, chosenFormat, formatFlags, readingOptions, single } from '../flags.ts'
import { incompleteReason, GAME_ONLY, run } from '../../api/run.ts'
import { EXIT, type Terminal } from '../terminal.ts'

const FORMATS = ['text', 'json', 'ndjson'] as const
const REMEMBERED_NOTES = 1024

export function addExtractCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'extract [capture]',
    'Save skins, capes, maps, forms and resource packs as files',
    (yargs) =>
      withCaptureOperand(yargs)
        .options({
          output: single({
            alias: 'o',
            describe: 'The folder to save the files in. Existing files are never replaced',
          }),
          ...formatFlags(FORMATS),
          ...CAPTURE_FLAGS,
        })
        .example('$0 extract join.pcap -o files', 'Save all that the capture carries'),
    async (flags) => {
      const paths = capturePaths(flags)
      const format = chosenFormat(flags, FORMATS)
      if (!flags.output) throw new Trouble('name a folder for the files, with -o DIR')
      const options = readingOptions(flags)
      const input = openInterruptible(paths, terminal)
      const folder = new ExtractFolder(flags.output)
      const list = format === 'text' ? null : new JsonList(terminal.out, format === 'json')
      let files = 0
      let isComplete = true
      const sayOnce = memoised(REMEMBERED_NOTES, (message: string) => terminal.say(message) ?? null)
      const fail = (message: string): void => {
        isComplete = false
        sayOnce(message)
      }
      const extractor = new Extractor({
        file(extracted) {
          const saved = folder.save(extracted)
          if (saved === null) return
          files++
          const { kind, frame, connection } = extracted
          const facts = `${count(saved.bytes, 'byte')}, frame ${frame}${saved.existed ? ', already there' : ''}`
          if (list === null) terminal.out.text(`${escapeControls(saved.file)}  ${facts}\n`)
          else list.add({ ...saved, kind, frame, connection })
        },
        note: sayOnce,
        fail,
        leaveOut: (what, reason) => fail(`${what} is left out: ${reason}`),
      })
      const outcome = await run(input, options, terminal.runHooks, (record) => extractor.see(record), GAME_ONLY)
      if (outcome.trouble !== null && outcome.frames === 0) throw outcome.trouble
      extractor.end()
      const hidden = incompleteReason(outcome)
      const trouble = outcome.trouble ?? (hidden === null ? null : new Trouble(`files may be missing: ${hidden}`))
      if (trouble !== null || !isComplete) terminal.exitCode = EXIT.trouble
      list?.end()
      if (outcome.trouble === null) for (const line of adviceFor(outcome.problems)) terminal.say(line)
      if (trouble !== null) throw trouble
      if (files === 0 && isComplete) terminal.say(`${outcome.name} carries no skin, map, form or pack`)
    },
  )
}
