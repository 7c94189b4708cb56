import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { blocksOf, PAGES } from '../../helpers/doc-commands.ts'
import { expectJoinRecorded, project, recordCommandsOf } from './project.ts'

test.each([...new Set(PAGES.flatMap(recordCommandsOf))])('%s', (command) => expectJoinRecorded(command))

test("the CI job's steps record a join and compare it with the baseline", async () => {
  const { folder, shell } = await project()
  writeFileSync(join(folder, 'test/rules.json'), blocksOf('docs/diff.md', 'json').at(-1)!)
  const steps = [
    ...blocksOf('docs/diff.md', 'yaml')
      .at(-1)!
      .matchAll(/run: (?!npm ci)(.*)/g),
  ].map(([, step]) => step)
  const [serve, record, compare] = steps
  const accept = blocksOf('docs/diff.md', 'text').at(-1)
  const script = [serve, "trap 'kill %1' EXIT", record, accept, 'rm join.pcapng', record, compare].join('\n')
  expect(await shell(`GITHUB_STEP_SUMMARY=summary.md\n${script}`).exit).toMatchObject({ status: 0 })
})
