import type { Argv } from 'yargs'
import { Trouble } from '../../support/trouble.ts'
import { decodeText, readTextFile, readWholeFile } from '../../input/files/whole-file.ts'
import { print } from '../../output/printer.ts'
import { chooseReading, dissectAs, READINGS, withHeader, type LayerChoice } from '../../input/paste/readings.ts'
import { isPastedText, parsePasted, type PastedBytes } from '../../input/paste/pasted-bytes.ts'
import { GAME_FLAGS, oneOf, readingOptions, single } from '../flags.ts'
import { filterFrom } from '../../api/filter.ts'
import { createPrinter, createSelection, RECORD_FLAGS } from '../record-output.ts'
import type { Terminal } from '../terminal.ts'

const AS_USAGE = '--as datagram|message|batch|packet'

export function addDecodeCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'decode',
    'Dissect pasted hex or base64',
    (yargs) =>
      yargs
        .usage('$0 decode TEXT\n\nDissect pasted hex or base64. With - as TEXT, it is read from standard input.')
        // The words of TEXT are taken from `_`, because a variadic positional loses a lone dash.
        .strict(false)
        .strictOptions()
        .options({
          file: single({ describe: 'Read raw bytes from this file instead' }),
          as: single({ describe: "What the bytes are: datagram, message (a frame's content), batch or packet" }),
          packet: single({ describe: 'The bytes are the body of this packet, by name or id, with no header' }),
          ...RECORD_FLAGS,
          V: { ...RECORD_FLAGS.V, default: true },
          ...GAME_FLAGS,
        })
        .example('$0 decode fe06c10100000891', 'A batch')
        .example('$0 decode "<Buffer 0a f0 2e>" --as packet', 'A packet from a log'),
    (flags) => {
      const options = readingOptions(flags)
      const isSelected = createSelection(flags, filterFrom(flags.filter, options), terminal)
      const printer = createPrinter(flags, options, terminal, null)
      const { bytes: given, missing } = bytesToDecode(flags._.slice(1).join(' '), flags.file)
      const bytes = flags.packet === undefined ? given : withHeader(given, flags.packet, options)
      const as = flags.as ?? (flags.packet && 'packet')
      if (flags.packet !== undefined && as !== 'packet') throw new Trouble(`--packet does not go with --as ${as}`)
      if (bytes.length === 0)
        throw new Trouble('there are no bytes to decode: give hex, base64, --file FILE, or - for standard input')
      const choice = as === undefined ? chooseReading(bytes, options) : null
      dissectAs(choice?.readings[0] ?? oneOf('--as', as ?? '', READINGS), bytes, options, (record) => {
        if (isSelected(record)) print(printer, record)
      })
      printer.end()
      if (choice !== null && (choice.readings.length > 1 || !choice.fits)) terminal.say(doubtOf(choice))
      if (missing > 0) {
        terminal.say(
          `Node printed only ${given.length} of ${given.length + missing} bytes: paste buffer.toString('hex')`,
        )
      }
    },
  )
}

function bytesToDecode(text: string, file: string | undefined): PastedBytes {
  if (file === undefined) return parsePasted(text === '-' ? readTextFile(text) : text)
  if (text !== '') throw new Trouble('give either TEXT or --file, not both')
  const bytes = readWholeFile(file)
  if (isPastedText(decodeText(bytes))) {
    throw new Trouble(`${file} holds bytes written as text, and --file reads raw bytes: use decode - < FILE`)
  }
  return { bytes, missing: 0 }
}

function doubtOf({ readings, fits }: LayerChoice): string {
  const verdict = fits ? `more than one reading fits (${readings.join(', ')})` : 'no reading fits these bytes exactly'
  return `${verdict}; shown as a ${readings[0]}. Choose with ${AS_USAGE}`
}
