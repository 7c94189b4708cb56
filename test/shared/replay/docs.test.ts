// The manual's `replay` commands, in a project with a server and a bot. They use the default ports.
import { copyFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../../helpers/cli.ts'
import { blocksOf, PAGES } from '../../helpers/doc-commands.ts'
import { project } from '../record/project.ts'

const commands = PAGES.flatMap((page) => blocksOf(page, 'text'))
  .flatMap((block) => block.split('\n'))
  .map((line) => line.replace(/ +#.*/, ''))
  .filter((line) => /^bedshark (replay|.*test\/join\.ndjson)/.test(line))
/** It stays until the replay ends the connection, as a player would. */
const STAYING_BOT = `sed -i 's/^process.exit()/while ((await connection.control.next())[0] !== 0x15); process.exit()/
s/^const game = new Game(\\(.*\\), options)/const connection = \\1, game = new Game(connection, options)/' bot.js`

test('the commands and the example run', async () => {
  const { folder, shell } = await project()
  const succeeds = async (script: string) =>
    expect({ script, ...(await shell(script).exit) }).toMatchObject({ script, status: 0 })
  shell('exec node server.js')
  await succeeds('bedshark record localhost -w join.pcapng --wait 60 -q -- node bot.js')
  copyFileSync(join(folder, 'join.pcapng'), join(folder, 'crash.pcapng'))
  await succeeds(STAYING_BOT)

  for (const command of new Set(commands)) {
    if (command.includes('-w new')) rmSync(join(folder, 'new.pcapng'), { force: true })
    const isListening = command.includes('--listen')
    const quick = isListening ? command.replace('--listen', '--linger 0.2 --listen') : command
    if (!isListening || command.includes(' -- ')) await succeeds(quick)
    else {
      const replay = shell(`exec ${quick}`)
      await replay.prints(/join .*:19140/)
      await succeeds('node bot.js')
      await replay.prints(/reached the end/, 'stdout')
      expect(await (command.includes('--bisect') ? replay.exit : replay.stop())).toMatchObject({ status: 0 })
    }
  }

  const [example] = blocksOf('docs/library.md', 'javascript')
  writeFileSync(join(folder, 'example.js'), example.replace("'bedshark'", JSON.stringify(join(ROOT, 'dist/index.js'))))
  expect((await shell('node example.js').exit).stdout).toMatch(/^pass reached the end of the recording /)
})
