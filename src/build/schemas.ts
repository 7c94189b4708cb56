// Writes src/protocols/game/schema/schemas.json from the minecraft-data that test/peers pins.
//   tsx src/build/schemas.ts            write it, and list the new fields to check
//   tsx src/build/schemas.ts --check    fail if the file is not what would be written
//   tsx src/build/schemas.ts 3.120.0    pin and install that minecraft-data first
import { execSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { parseArgs } from 'node:util'
import { bundledSchemas } from '../protocols/game/schema/schema-file.ts'
import { poolSchemas, type ProtoDefRelease } from '../protocols/game/schema/protodef.ts'
import { applyCorrections } from '../protocols/game/schema/corrections/apply.ts'
import { count } from '../support/text.ts'
import { installedVersion, PEERS, readReleases } from './minecraft-data.ts'
import { suspects } from './suspects.ts'

const TARGET = new URL('../protocols/game/schema/schemas.json', import.meta.url)

function install(version: string): void {
  if (!/^\d+\.\d+\.\d+$/.test(version)) throw new Error(`${version} is not a version of minecraft-data, like 3.119.0`)
  execSync(`npm install --save-exact --ignore-scripts minecraft-data@${version}`, { cwd: PEERS, stdio: 'inherit' })
}

/** For each release that the file did not have yet, or else for the newest. */
function listSuspects(corrected: readonly ProtoDefRelease[]): void {
  const known = new Set(bundledSchemas().releases.map(({ version }) => version))
  const added = corrected.filter(({ version }) => !known.has(version))
  for (const release of added.length > 0 ? added : corrected.slice(-1)) {
    const before = corrected[corrected.indexOf(release) - 1]
    const found = suspects(before?.types ?? {}, release.types)
    console.log(
      `${release.version} (${release.protocol}) has ${count(found.length, 'suspect field')} that the release before it lacks`,
    )
    for (const { path, doubt } of found) console.log(`  ${path}: ${doubt}`)
  }
}

function generate(corrected: readonly ProtoDefRelease[]): string {
  const { releases, packets, shapes } = poolSchemas(corrected)
  const foreign = shapes.find((shape) => shape.kind === 'foreign')
  if (foreign)
    throw new Error(`minecraft-data uses the type ${foreign.name}, which src/protocols/game has no reader for`)

  const lines = (items: readonly unknown[]): string => `[\n${items.map((item) => JSON.stringify(item)).join(',\n')}\n]`
  return `{
"credit":"Generated from minecraft-data by PrismarineJS (MIT licence), with the corrections in src/protocols/game/schema/corrections",
"source":"minecraft-data ${installedVersion()}",
"releases":${lines(releases)},
"packets":${lines(packets)},
"shapes":${lines(shapes)}
}
`
}

const { values, positionals } = parseArgs({ options: { check: { type: 'boolean' } }, allowPositionals: true })
if (positionals.length > 0) install(positionals[0])
const corrected = readReleases().map(({ types, ...release }) => ({
  ...release,
  types: applyCorrections(release, types),
}))
if (!values.check) {
  listSuspects(corrected)
  writeFileSync(TARGET, generate(corrected))
} else if (readFileSync(TARGET, 'utf8') !== generate(corrected)) {
  console.error('src/protocols/game/schema/schemas.json is out of date: run tsx src/build/schemas.ts')
  process.exitCode = 1
}
