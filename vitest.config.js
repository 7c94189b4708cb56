import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import process from 'node:process'
import { defineConfig } from 'vitest/config'

/** The quick tests that import helpers/scale.ts, which the slow tier runs again at full scale. */
const scaledTests = () =>
  readdirSync('test', { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !['peers', 'shared', 'slow'].includes(entry.name))
    .map(({ name }) => name)
    .flatMap((folder) => readdirSync(join('test', folder), { recursive: true }).map((name) => `test/${folder}/${name}`))
    .filter((path) => path.endsWith('.test.ts') && readFileSync(path, 'utf8').includes('helpers/scale.ts'))
    .map((path) => path.replaceAll('\\', '/'))

// Each tier is a mode. `npm test` needs only Node and npm, `test:slow` also test/peers and GNU time, and `test:shared`
// also ../shared and tshark.
const TIERS = {
  test: { include: ['test/**/*.test.ts'], exclude: ['**/node_modules/**', 'test/slow/**', 'test/shared/**'] },
  slow: {
    include: ['test/slow/**/*.test.ts', ...scaledTests()],
    env: { FULL_SCALE: '1' },
    // These tests fill heaps of up to a gigabyte and measure them, so each file gets a process of its own.
    isolate: true,
    // For measuring memory: tests can collect garbage, and dead buffers are gone when they have.
    execArgv: ['--expose-gc', '--no-concurrent-array-buffer-sweeping'],
  },
  shared: { include: ['test/shared/**/*.test.ts'] },
}

/** If a test's process dies, vitest does not say which test it was running. */
const unfinishedTests = {
  onTestRunEnd(modules) {
    for (const module of modules) {
      const [first] = module.children.allTests('pending')
      if (first !== undefined) process.stderr.write(`Did not finish: ${module.relativeModuleId} > ${first.fullName}\n`)
    }
  },
}

export default defineConfig(({ mode }) => ({
  test: {
    // Test files share their process, so that the source is loaded and optimised once for each core.
    isolate: false,
    ...TIERS[mode],
    reporters: ['default', unfinishedTests],
    setupFiles: ['test/helpers/setup.ts'],
    maxWorkers: '100%',
    testTimeout: mode === 'test' ? 180_000 : 900_000,
    hookTimeout: 600_000,
  },
}))
