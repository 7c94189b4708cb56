// Writes src/protocols/game/schemas.json from the minecraft-data that test/peers pins.
//   tsx src/build/schemas.ts            write it
//   tsx src/build/schemas.ts --check    fail if the file is not what would be written
//   tsx src/build/schemas.ts 3.120.0    pin and install that minecraft-data first
import { execSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { parseArgs } from 'node:util'
import { poolSchemas } from '../protocols/game/schema/protodef.ts'
import { applyCorrections } from '../protocols/game/schema/corrections/apply.ts'
import { installedVersion, PEERS, readReleases } from './minecraft-data.ts'

const TARGET = new URL('../protocols/game/schemas.json', import.meta.url)

function install(version: string): void {
  if (!/^\d+\.\d+\.\d+$/.test(version)) throw new Error(`${version} is not a version of minecraft-data, like 3.119.0`)
  execSync(`npm install --save-exact --ignore-scripts minecraft-data@${version}`, { cwd: PEERS, stdio: 'inherit' })
}

function generate(): string {
  const corrected = readReleases().map(({ types, ...release }) => ({
    ...release,
    types: applyCorrections(release, types),
  }))
  const { releases, packets, shapes } = poolSchemas(corrected)
  const foreign = shapes.find((shape) => shape.kind === 'foreign')
  if (foreign)
    throw new Error(`minecraft-data uses the type ${foreign.name}, which src/protocols/game has no reader for`)

  const lines = (items: readonly unknown[]): string => `[\n${items.map((item) => JSON.stringify(item)).join(',\n')}\n]`
  return `{
"credit":"Generated from minecraft-data by PrismarineJS (MIT licence), with the corrections in src/build/corrections",
"source":"minecraft-data ${installedVersion()}",
"releases":${lines(releases)},
"packets":${lines(packets)},
"shapes":${lines(shapes)}
}
`
}

const { values, positionals } = parseArgs({ options: { check: { type: 'boolean' } }, allowPositionals: true })
if (positionals.length > 0) install(positionals[0])
if (!values.check) {
  writeFileSync(TARGET, generate())
} else if (readFileSync(TARGET, 'utf8') !== generate()) {
  console.error('src/protocols/game/schemas.json is out of date: run tsx src/build/schemas.ts')
  process.exitCode = 1
}
