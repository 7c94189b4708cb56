// A user's project, with a server and a bot, in a network of its own: the manual's `record` commands use the default ports.
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect } from 'vitest'
import { BIN, records, ROOT, scratch } from '../../helpers/cli.ts'
import { readPage } from '../../helpers/doc-commands.ts'
import { network } from './joins.ts'

const MOCKS = ['mock-game', 'mock-raknet'].map((name) => pathToFileURL(join(ROOT, `test/endpoint/${name}.ts`)))
const START = `const [{ Game, login }, { mockClient, mockServer }] = await Promise.all(${JSON.stringify(MOCKS)}.map((url) => import(url)))
const options = { protocol: 766, framing: 'marked deflate', encryption: 'on' }`
const PROGRAMS = {
  'package.json': '{ "type": "module" }',
  'server.js': `${START}
const server = await mockServer({ port: 19132 }, true)
console.error('listening')
for (;;) await new Game(await server.accept(), options).admit()`,
  'bot.js': `${START}
const game = new Game(await (await mockClient(Number(process.env.BEDSHARK_PORT ?? 19140))).connect(), options)
await game.join(login(766, game.key, game.key))
process.exit()`,
  'bin/npx': '#!/bin/sh\nexec "$@"',
  'bin/node': `#!/bin/sh\nexec "${process.execPath}" --import "${join(ROOT, 'node_modules/tsx/dist/loader.mjs')}" "$@"`,
}
let projects = 0

export async function project(bin = BIN) {
  const net = await network()
  const folder = scratch(`project-${++projects}`)
  for (const name of ['bin', 'test']) mkdirSync(join(folder, name), { recursive: true })
  for (const [name, text] of Object.entries({
    ...PROGRAMS,
    'bin/bedshark': `#!/bin/sh\nexec "${process.execPath}" "${bin}" "$@"`,
  })) {
    writeFileSync(join(folder, name), text)
    chmodSync(join(folder, name), 0o755)
  }
  const shell = (script: string) => net.start(['bash', '-ec', `cd "$0"; PATH="$0/bin:$PATH"\n${script}`, folder])
  return { folder, shell }
}

export const recordCommandsOf = (page: string) =>
  [...readPage(page).matchAll(/^ *(bedshark record localhost .*?)( +#.*)?$/gm)].map(([, command]) => command)

export async function expectJoinRecorded(command: string, bin = BIN) {
  const { folder, shell } = await project(bin)
  writeFileSync(join(folder, 'server.keys'), 'ab'.repeat(32))
  await shell('exec node server.js').prints(/listening/)
  const recorder = shell(`exec ${command}`)
  if (!command.includes(' -- ')) {
    await recorder.prints(/join .*:19140/)
    expect(await shell('node bot.js').exit).toMatchObject({ status: 0 })
    recorder.child.kill('SIGINT')
  }
  expect(await recorder.exit).toMatchObject({ status: 0 })
  expect(
    records(join(folder, 'join.pcapng'), '-Y', command.includes('--forward') ? 'login' : 'play_status'),
  ).toHaveLength(1)
}
