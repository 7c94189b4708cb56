import { existsSync } from 'node:fs'
import type { Argv } from 'yargs'
import { comparePackets } from '../../analysis/layout/layout-changes.ts'
import { changesText, layoutText } from '../../analysis/layout/layout-text.ts'
import { layoutOf, withBounds } from '../../analysis/layout/packet-layout.ts'
import { incompleteReason, GAME_ONLY, run } from '../../api/run.ts'
import type { ReadingOptions } from '../../input/files/capture-reading.ts'
import type { LayerRecord } from '../../model/record.ts'
import { escapeControls, safeJson } from '../../output/escape.ts'
import type { Palette } from '../../output/palette.ts'
import { bundledReleases, userRelease, type Release } from '../../protocols/game/layout/releases.ts'
import { packetNameFor } from '../../protocols/game/schema/packet-names.ts'
import { releaseNamed, releasesFor } from '../../protocols/game/version/game-version.ts'
import { describeReleases } from '../../protocols/game/version/version-ranges.ts'
import { suggestion } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { capturePaths, openInterruptible, withCaptureOperand } from '../capture-operand.ts'
import { CAPTURE_FLAGS, chosenFormat, COLOR_FLAG, formatFlags, readingOptions, single } from '../flags.ts'
import type { Terminal } from '../terminal.ts'

const FORMATS = ['text', 'json', 'ndjson'] as const

export function addLayoutCommand(cli: Argv, terminal: Terminal): void {
  cli.command(
    'layout [capture]',
    "A packet's fields in wire order, or what changed between two game versions",
    (yargs) =>
      withCaptureOperand(yargs)
        .usage('$0 layout PACKET [--game-version V]\n$0 layout [PACKET | CAPTURE] [--from V] [--to V]')
        .hide('capture')
        .options({
          from: single({ describe: "The older version (default: the capture's)" }),
          to: single({ describe: 'The newer version (default: that of --schema, or the newest)' }),
          'game-version': single({ describe: 'The version to show, such as 1.21.50 (default: the newest)' }),
          schema: CAPTURE_FLAGS.schema,
          keys: CAPTURE_FLAGS.keys,
          ...formatFlags(FORMATS),
          ...COLOR_FLAG,
        })
        .example('$0 layout start_game --game-version 1.21.50', 'One packet')
        .example('$0 layout --from 1.21.130 --to 1.26.20', 'Every change')
        .example('$0 layout join.pcap --to 1.26.20', 'The changes in the packets that this session used'),
    async (flags) => {
      const isText = chosenFormat(flags, FORMATS) === 'text'
      const palette = terminal.palette(flags.color)
      const { schema, ...options } = readingOptions(flags)
      const latest = schema === undefined ? bundledReleases().at(-1) : userRelease(schema)
      const named = (flag: string, text?: string): Release | undefined =>
        text === undefined ? undefined : releaseNamed(text, flag)
      const to = named('--to', flags.to)
      const stated = named('--from', flags.from) ?? named('--game-version', flags.gameVersion)
      const operands = flags.capture === undefined && flags.r === undefined ? [] : capturePaths(flags)
      const isCapture = operands.some((word) => word === '-' || /[./\\]/.test(word) || existsSync(word))
      const newer = to ?? (latest as Release)

      if (!isCapture && flags.from === undefined && to === undefined) {
        return terminal.out.text(layoutsOutput(operands, stated ?? newer, isText ? palette : null))
      }

      const used = isCapture
        ? await readCapture(operands, { ...options, gameVersion: flags.gameVersion ?? flags.from }, terminal)
        : null
      const from = flags.from === undefined && used !== null ? onlyRelease(used.releases) : stated
      if (from === undefined) throw new Trouble('--to needs --from, or a capture')
      const names = used?.names ?? new Set(operands.map((word) => packetIn(word, [from, newer])))
      const packets = comparePackets(from, newer).filter(
        (packet) => operands.length === 0 || names.has(packet.name) || names.has(packet.from?.name ?? ''),
      )
      const [a, b] = [from, newer].map(({ version, protocol }) => ({ version, protocol }))
      terminal.out.text(
        isText ? changesText(palette, from, newer, packets) : `${safeJson({ from: a, to: b, packets })}\n`,
      )
      if (used?.trouble) throw used.trouble
    },
  )
}

/** The layouts of the named packets, as text, or as lines of JSON if there is no palette. */
function layoutsOutput(words: readonly string[], release: Release, palette: Palette | null): string {
  if (words.length === 0) throw new Trouble('name a packet or a capture, or give --from; see bedshark layout --help')
  const layouts = words
    .flatMap((word) => layoutOf(release, release.idOf(packetIn(word, [release]))) ?? [])
    .map(withBounds)
  if (palette === null) return layouts.map((layout) => `${safeJson(layout)}\n`).join('')
  return layouts.map((layout) => layoutText(palette, layout)).join('\n')
}

/** The name of the packet that the word means in one of these releases: by any of its names, or by its id. */
function packetIn(word: string, releases: readonly Release[]): string {
  const namesIn = (some: readonly Release[]): string[] =>
    some.flatMap(({ packets }) => packets.flatMap((packet) => packet?.name ?? []))
  const [names, all] = [namesIn(releases), bundledReleases()]
  const byId = /^(\d+|0x[\da-f]+)$/i.test(word)
    ? releases.map(({ packets }) => packets[Number(word)]?.name).find(Boolean)
    : undefined
  const name = byId ?? packetNameFor(word, [...new Set([...names, ...namesIn(all)])])
  if (names.includes(name)) return name
  const others = all.filter((release) => release.idOf(name) !== -1)
  const hint = others.length > 0 ? `; it is in ${describeReleases(others, all)}` : suggestion(word, names)
  throw new Trouble(
    `there is no packet ${escapeControls(word)} in ${releases.map(({ version }) => version).join(' or ')}${hint}`,
  )
}

interface UsedPackets {
  readonly names: ReadonlySet<string>
  readonly releases: ReadonlySet<Release>
  /** Set if the capture may hold packets that could not be read. */
  readonly trouble: Trouble | null
}

async function readCapture(
  paths: readonly string[],
  options: ReadingOptions,
  terminal: Terminal,
): Promise<UsedPackets> {
  const [names, versions] = [new Set<string>(), new Map<number, ReturnType<typeof releasesFor>>()]
  const listener = ({ type, side }: LayerRecord): void => {
    if (type.layer !== 'game' || side === null) return
    names.add(type.name)
    const { number, protocol, gameVersion } = side.connection
    if (protocol !== null && versions.get(number)?.length !== 1)
      versions.set(number, releasesFor({ protocol, version: gameVersion }))
  }
  const outcome = await run(openInterruptible(paths, terminal), options, terminal.runHooks, listener, GAME_ONLY)
  const hidden = incompleteReason(outcome)
  const trouble =
    outcome.trouble ?? (hidden === null ? null : new Trouble(`packets may be missing from this list: ${hidden}`))
  if (names.size === 0) throw trouble ?? new Trouble(`${outcome.name} holds no game packets`)
  const releases = new Set([...versions.values()].flat())
  if (releases.size === 0 && options.gameVersion !== undefined)
    releases.add(releaseNamed(options.gameVersion, '--game-version'))
  return { names, releases, trouble }
}

function onlyRelease(releases: ReadonlySet<Release>): Release {
  if (releases.size === 1) return [...releases][0]
  const versions = [...releases].map(({ version }) => version).join(' and ')
  throw new Trouble(
    `the capture has ${versions ? `packets of ${versions}` : 'no version that bedshark knows'}: give --from`,
  )
}
