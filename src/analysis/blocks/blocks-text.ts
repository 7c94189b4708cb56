import { escapeControls, safeJson } from '../../output/escape.ts'
import type { Palette } from '../../output/palette.ts'
import { table } from '../../output/text/table.ts'
import { count } from '../../support/text.ts'
import { blockText } from '../../model/block-text.ts'
import type { BlockAnswer, Overview } from './answers.ts'
import { keyOf } from './question.ts'

/** Chunks drawn on each side of the middle. */
const REACH = 24
const SHOWN_BLOCKS = 40

export function answerText(palette: Palette, answer: BlockAnswer): string {
  const { x, y, z, layer, id, name, states, biome, biome_id, block_entity, frame, unknown } = answer
  const block = name === null ? `block ${id}` : blockText(name, Object.entries(states ?? {}))
  const facts = [
    biome_id !== null && layer === 0 && `biome ${biome ?? biome_id}`,
    connectionText(answer),
    frame !== null && `frame ${frame}`,
  ]
  const what = unknown === undefined ? palette.strong(escapeControls(block)) : `unknown: ${unknown}`
  const line = `(${x}, ${y}, ${z})${layer > 0 ? ` layer ${layer}` : ''}  ${what}  ${palette.faint(escapeControls(facts.filter(Boolean).join(', ')))}\n`
  return block_entity === null ? line : `${line}    ${safeJson(block_entity)}\n`
}

export function overviewText(palette: Palette, overview: Overview): string {
  const { dimension, view, chunks, blocks } = overview
  const facts = [
    count(chunks.length, 'chunk'),
    dimension !== null && `dimension ${dimension}`,
    view !== null && `view of ${count(view.radius, 'block')} around x ${view.x}, z ${view.z}`,
  ]
  const rows = blocks
    .slice(0, SHOWN_BLOCKS)
    .map(({ name, id, count }) => [count.toLocaleString('en'), escapeControls(name ?? `block ${id}`)])
  const more = blocks.length > rows.length ? `\nand ${blocks.length - rows.length} more: --json lists them all` : ''
  const paragraphs = [
    `${palette.strong(escapeControls(connectionText(overview)))}: ${facts.filter(Boolean).join(', ')}`,
    chunks.length > 0 && chunkMap(palette, overview),
    rows.length > 0 && table(palette, ['Count', 'Block'], rows) + more,
  ]
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`
}

function connectionText({ connection, player }: Pick<Overview, 'connection' | 'player'>): string {
  return `connection ${connection}${player === null ? '' : ` (${player})`}`
}

/** North is up. A chunk takes two characters, which makes it about square. */
function chunkMap({ good, warning, error, faint }: Palette, { chunks, view }: Overview): string {
  const marks = { whole: good('#'), partial: warning('+'), malformed: error('!'), missing: error('.') }
  const middle = view === null ? chunks[chunks.length >> 1] : { x: view.x >> 4, z: view.z >> 4 }
  const radius = (view?.radius ?? 0) / 16
  const drawn = chunks.filter(({ x, z }) => Math.abs(x - middle.x) <= REACH && Math.abs(z - middle.z) <= REACH)
  const states = new Map(drawn.map(({ x, z, state }) => [keyOf(x, z), state]))
  const [xs, zs] = (['x', 'z'] as const).map((axis) => {
    const inView = Math.min(Math.max(Math.ceil(radius) - 1, 0), REACH)
    const places = [middle[axis] - inView, middle[axis] + inView, ...drawn.map((chunk) => chunk[axis])]
    const first = Math.min(...places)
    return Array.from({ length: Math.max(...places) - first + 1 }, (_, index) => first + index)
  })
  const markAt = (x: number, z: number): string => {
    const state = states.get(keyOf(x, z))
    if (state !== undefined) return marks[state]
    return Math.hypot(x - middle.x, z - middle.z) < radius ? marks.missing : ' '
  }
  const margin = Math.max(...zs.map((z) => `z ${z}`.length))
  return [
    faint(`${' '.repeat(margin)}  x ${xs[0]} to ${xs.at(-1)}`),
    ...zs.map((z) =>
      `${faint(`z ${String(z).padStart(margin - 2)}`)}  ${xs.map((x) => markAt(x, z)).join(' ')}`.trimEnd(),
    ),
    '',
    `${marks.whole} whole  ${marks.partial} sub-chunks or blobs not seen  ${marks.malformed} malformed  ${marks.missing} in view and not seen`,
    ...(drawn.length < chunks.length
      ? [`${count(chunks.length - drawn.length, 'chunk')} further out: --json lists them`]
      : []),
  ].join('\n')
}
