import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../../helpers/cli.ts'
import { blocksOf, PAGES } from '../../helpers/doc-commands.ts'
import { expectJoinRecorded, project, recordCommandsOf } from './project.ts'

test.each([...new Set(PAGES.flatMap(recordCommandsOf))])('%s', (command) => expectJoinRecorded(command))

test("the library's example records a bot and checks the capture", async () => {
  const { folder, shell } = await project()
  const bot = `const playWithYourBot = (host, port) => new Promise((done) => spawn('node', ['bot.js'], { env: { ...process.env, BEDSHARK_PORT: port } }).on('exit', done))`
  const example = blocksOf('docs/library.md', 'js')
    .at(-1)!
    .replace("'bedshark'", JSON.stringify(join(ROOT, 'dist/index.js')))
  const program = [`import { spawn } from 'node:child_process'`, bot, example, 'console.log(status)']
  writeFileSync(join(folder, 'example.js'), program.join('\n'))
  shell('exec node server.js')
  // The mock server stops after the Login, so the bot does not get in.
  expect(await shell('bedshark record localhost --wait 60 -- true; node example.js').exit).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/fail\n$/),
  })
})

test("the CI job's steps learn rules, record a join and compare it with the baseline", async () => {
  const { folder, shell } = await project()
  const [recordScript, learn] = blocksOf('docs/diff.md', 'bash')
  writeFileSync(join(folder, 'test/record.sh'), recordScript)
  const steps = [...blocksOf('docs/diff.md', 'yaml')[0].matchAll(/run: (?!npm ci)(.*)/g)].map(([, step]) => step)
  const script = ['GITHUB_STEP_SUMMARY=summary.md', learn, ...steps, 'cat summary.md'].join('\n')
  expect(await shell(script).exit).toMatchObject({ status: 0, stdout: expect.stringContaining('No differences in') })
})
