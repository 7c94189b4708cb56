import { cpSync, lstatSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { beforeAll, describe, expect, test } from 'vitest'
import { ROOT, scratch } from '../helpers/cli.ts'
import { blocksOf, commandRunner, DOC_COMMANDS, isSetUp, readPage } from '../helpers/doc-commands.ts'
import { cloneCheckout, run } from '../helpers/checkout.ts'
import { expectJoinRecorded, recordCommandsOf } from './record/project.ts'

const MEGABYTE = 1e6
let clone: string
beforeAll(async () => void (clone = await cloneCheckout('clone')))

async function tarball() {
  await run('npm', ['ci'], clone)
  await run('npm', ['pack'], clone)
  return join(
    clone,
    readdirSync(clone).find((name) => name.endsWith('.tgz'))!,
  )
}

describe.each([
  ['the tarball', tarball],
  ['a git URL', async () => `git+${pathToFileURL(clone)}`],
])('installed from %s', (name, source) => {
  const project = scratch(name)
  const installed = join(project, 'node_modules')

  beforeAll(async () => {
    mkdirSync(project)
    writeFileSync(join(project, 'package.json'), '{ "type": "module" }')
    await run('npm', ['install', await source()], project)
    await run('sh', ['-c', /`(cp -r .*?)`/.exec(readPage('README.md'))![1]], project)
  }, 600_000)

  test.each(DOC_COMMANDS.filter((command) => command.page === 'README.md' && !isSetUp(command)))(
    '$command',
    (command) => commandRunner({ bedshark: 'exec node_modules/.bin/bedshark "$@"' }, project)(command),
  )

  test.each(recordCommandsOf('README.md'))('%s', (command) =>
    expectJoinRecorded(command, join(installed, '.bin/bedshark')),
  )

  test('the command dissects a sample, with nothing on standard error', async () => {
    const { stdout, stderr } = await run(
      join(installed, '.bin/bedshark'),
      ['samples/join.pcap', '-Y', 'disconnect'],
      project,
    )
    expect(stdout).toContain('"Server closed — à bientôt"')
    expect(stderr).toBe('')
  })

  test("the manual's program type-checks and runs, with the key logger loaded", async () => {
    writeFileSync(join(project, 'example.ts'), blocksOf('docs/library.md', 'ts')[0])
    const tsc = join(ROOT, 'node_modules/typescript/bin/tsc')
    await run('node', [tsc, '--strict', '--module', 'nodenext', '--target', 'es2022', 'example.ts'], project)
    const { stdout } = await run('node', ['--import', 'bedshark/keylog', 'example.js'], project)
    expect(stdout).toBe('Server closed — à bientôt\n')
    writeFileSync(join(project, 'wrong.ts'), "import { dissect } from 'bedshark'\ndissect('a', { layers: ['gmae'] })")
    await expect(run('node', [tsc, '--noEmit', '--module', 'nodenext', 'wrong.ts'], project)).rejects.toThrow('gmae')
  })

  test("the manual's vitest file type-checks strictly and passes", async () => {
    // The suite has a folder of its own, so that vitest does not count as a part of the installed package.
    const suite = join(project, 'suite')
    mkdirSync(join(suite, 'node_modules'), { recursive: true })
    symlinkSync(join(ROOT, 'node_modules/vitest'), join(suite, 'node_modules/vitest'))
    cpSync(join(project, 'samples'), join(suite, 'samples'), { recursive: true })
    writeFileSync(join(suite, 'packets.test.ts'), blocksOf('docs/library.md', 'ts')[1])
    const strictly = ['--strict', '--noEmit', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2022']
    await run('node', [join(ROOT, 'node_modules/typescript/bin/tsc'), ...strictly, 'packets.test.ts'], suite)
    const { stdout } = await run('node', ['node_modules/vitest/vitest.mjs', 'run', '--reporter=json'], suite)
    expect(JSON.parse(stdout)).toMatchObject({ numPassedTests: 3, numTotalTests: 3 })
  })

  test('it takes under 15 MB, with no native code, tests or minecraft-data', () => {
    const files = readdirSync(installed, { recursive: true, encoding: 'utf8' })
    expect(files.reduce((bytes, file) => bytes + lstatSync(join(installed, file)).size, 0)).toBeLessThan(15 * MEGABYTE)
    expect(files.filter((file) => /\.node$|binding\.gyp|minecraft-data|^bedshark.(test|src)/.test(file))).toEqual([])
  })
})
