// Writes the README's picture: real output, with the colours of a dark terminal. With --check, only compares.
import { readFileSync, writeFileSync } from 'node:fs'
import { main } from '../cli/main.ts'
import { processHost } from '../cli/process-host.ts'

const TARGET = 'docs/picture.svg'
const FILTER = 'frame.number in {22, 28, 60..77, 93, 95} && !biome_definition_list && !modal_form_request'
const COLUMNS = 110
const [CHARACTER_WIDTH, LINE_HEIGHT, MARGIN] = [7.83, 18, 14]

/** What each of the terminal's codes does to the style. */
const STYLES: Readonly<Record<string, Record<string, string>>> = {
  1: { 'font-weight': 'bold' },
  2: { 'fill-opacity': '0.6' },
  22: { 'font-weight': 'normal', 'fill-opacity': '1' },
  35: { fill: '#d2a8ff' },
  39: { fill: '#e6edf3' },
  94: { fill: '#79c0ff' },
}

function spansOf(line: string): string {
  const style: Record<string, string> = {}
  return `\x1b[39m${line}`
    .split('\x1b[')
    .map((part) => {
      const [, code, text] = /^(\d+)m(.*)/.exec(part) ?? []
      Object.assign(style, STYLES[code])
      const attributes = Object.entries(style).map(([name, value]) => ` ${name}="${value}"`)
      return text ? `<tspan${attributes.join('')}>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</tspan>` : ''
    })
    .join('')
}

let printed = ''
await main(['samples/session.pcap', '-g', '--color', '-Y', FILTER], {
  ...processHost(),
  stdout: { isTerminal: true, columns: () => COLUMNS, isPipe: () => false, write: (bytes) => (printed += bytes) },
})
const lines = printed.trimEnd().split('\n')
const columns = Math.max(...lines.map((line) => spansOf(line).replace(/<.*?>/g, '').length))
const [width, height] = [Math.ceil(columns * CHARACTER_WIDTH) + 2 * MARGIN, lines.length * LINE_HEIGHT + 2 * MARGIN]
const picture = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}">
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
<g font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13">
${lines.map((line, index) => `<text x="${MARGIN}" y="${MARGIN + 13 + index * LINE_HEIGHT}" xml:space="preserve">${spansOf(line)}</text>`).join('\n')}
</g>
</svg>
`
if (!process.argv.includes('--check')) writeFileSync(TARGET, picture)
else if (readFileSync(TARGET, 'utf8') !== picture) throw new Error(`${TARGET} is out of date: run npm run picture`)
