import type { Argv } from 'yargs'
import { cut, LONGEST_NAME, suggestion } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { compilePattern } from '../../filter/pattern.ts'
import type { VocabularyEntry } from '../../filter/vocabulary.ts'
import { escapeControls } from '../../output/escape.ts'
import { writeJsonList } from '../../output/json/json-list.ts'
import { packetNameFor } from '../../protocols/game/schema/packet-names.ts'
import { releaseNamed } from '../../protocols/game/version/game-version.ts'
import { createRegistry } from '../../protocols/registry.ts'
import { createVocabulary } from '../../api/filter.ts'
import { chosenFormat, formatFlags, GAME_FLAGS, readingOptions, single } from '../flags.ts'
import type { Terminal } from '../terminal.ts'

const FORMATS = ['text', 'json', 'ndjson'] as const
/** A few very long names should not push every type to the right. */
const WIDEST_NAME_COLUMN = 64

export function addFieldsCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'fields [pattern]',
    'List the names that filters, -e and diff take',
    (yargs) =>
      yargs
        .positional('pattern', { type: 'string', describe: 'A part of a name, or a regular expression' })
        .options({
          ...formatFlags(FORMATS),
          'game-version': single({ describe: 'Only the packets and fields of this version, such as 1.21.50' }),
          schema: GAME_FLAGS.schema,
        })
        .example('$0 fields move_player', "A packet's fields")
        .example("$0 fields 'position\\.y$'", 'Every height'),
    (flags) => {
      const format = chosenFormat(flags, FORMATS)
      const options = readingOptions({ schema: flags.schema })
      const packets = createRegistry(options).names('game')
      // A name with capitals or "actor" in it may be Mojang's for a packet. Anything else stays a pattern.
      const text = (flags.pattern ?? '').replace(/^\w+/, (word) =>
        /[a-z][A-Z]|actor/.test(word) ? packetNameFor(word, packets) : word,
      )
      const matches = compilePattern(text, (predicate) => {
        throw new Trouble(`"${cut(text, LONGEST_NAME)}" ${predicate}`)
      })
      const release = flags.gameVersion === undefined ? undefined : releaseNamed(flags.gameVersion, '--game-version')
      const all = createVocabulary(options, release).entries()
      const entries = all.filter(({ name }) => matches(name))
      if (format === 'text') terminal.out.text(columns(entries))
      else writeJsonList(terminal.out, format === 'json', entries)
      if (entries.length > 0) return
      const names = all.map(({ name }) => name)
      terminal.say(`no name matches "${text}"${suggestion(text, names)}`)
    },
  )
}

function columns(entries: readonly VocabularyEntry[]): string {
  const widest = entries.reduce((width, { name }) => Math.max(width, name.length), 0)
  const width = Math.min(widest, WIDEST_NAME_COLUMN)
  return entries.map(({ name, type }) => `${escapeControls(`${name.padEnd(width)}  ${type}`)}\n`).join('')
}
