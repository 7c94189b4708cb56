import type { Argv } from 'yargs'
import { labelled } from '../../output/text/words.ts'
import { kindsMatching } from '../../analysis/check/options.ts'
import type { ProblemKind } from '../../model/problem.ts'
import { writeJsonList } from '../../output/json/json-list.ts'
import type { Palette } from '../../output/palette.ts'
import { packetNameFor } from '../../protocols/game/schema/packet-names.ts'
import { createRegistry, PROBLEM_KINDS } from '../../protocols/registry.ts'
import { Trouble } from '../../support/trouble.ts'
import { chosenFormat, COLOR_FLAG, formatFlags } from '../flags.ts'
import type { Terminal } from '../terminal.ts'

const FORMATS = ['text', 'json', 'ndjson'] as const

export function addExplainCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'explain [codes..]',
    'What a problem code means, and what usually causes it',
    (yargs) =>
      yargs
        .positional('codes', { type: 'string', array: true, describe: 'A code, or a family such as session' })
        .options({ ...formatFlags(FORMATS), ...COLOR_FLAG })
        .example('$0 explain batch.checksum', 'One code')
        .example('$0 explain', 'Every code, one to a line'),
    (flags) => {
      const format = chosenFormat(flags, FORMATS)
      const { codes = [] } = flags
      for (const code of codes) refusePacketName(code)
      const kinds = codes.length === 0 ? PROBLEM_KINDS : codes.flatMap((code) => kindsMatching(code, PROBLEM_KINDS))
      if (format !== 'text') return writeJsonList(terminal.out, format === 'json', kinds.map(jsonOf))
      const palette = terminal.palette(flags.color)
      const lines =
        codes.length === 0 ? index(palette) : kinds.flatMap((kind) => ['', ...entry(palette, kind)]).slice(1)
      terminal.report(`${lines.join('\n')}\n`)
    },
  )
}

function refusePacketName(word: string): void {
  if (PROBLEM_KINDS.some(({ code }) => code.startsWith(`${word.toLowerCase()}.`))) return
  const packets = createRegistry({}).names('game')
  const name = packetNameFor(word, packets)
  if (!packets.includes(name)) return
  throw new Trouble(`${name} is a packet, not a problem code: "bedshark layout ${name}" shows its fields`)
}

function jsonOf({ code, severity, hidesPackets, meaning, cause, evidence, advice }: ProblemKind): object {
  return {
    code,
    severity,
    hides: hidesPackets === true,
    meaning,
    cause,
    evidence: evidence ?? null,
    advice: advice ?? null,
  }
}

function index(palette: Palette): string[] {
  const width = Math.max(...PROBLEM_KINDS.map(({ code }) => code.length))
  return PROBLEM_KINDS.map(
    ({ code, severity, meaning }) => `${code.padEnd(width)}  ${palette[severity](severity.padEnd(7))}  ${meaning}`,
  )
}

function entry(
  palette: Palette,
  { code, severity, hidesPackets, meaning, cause, evidence, advice }: ProblemKind,
): string[] {
  const parts = {
    Meaning: meaning,
    Cause: cause,
    Evidence: evidence,
    Hides: hidesPackets ? 'Game packets may be missing behind it, so check and diff do not pass' : undefined,
    Advice: advice,
  }
  return [
    `${palette.strong(code)}  ${palette[severity](severity)}`,
    ...Object.entries(parts).flatMap(([label, text]) => labelled(palette, label, text ?? '')),
  ]
}
