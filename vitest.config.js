import { defineConfig } from 'vitest/config'

// Each tier is a mode. `npm test` needs only Node and npm, `test:slow` also test/peers and GNU time, and `test:shared`
// also ../shared and tshark.
const TIERS = {
  test: { include: ['test/**/*.test.ts'], exclude: ['**/node_modules/**', 'test/slow/**', 'test/shared/**'] },
  slow: { include: ['test/slow/**/*.test.ts'] },
  shared: { include: ['test/shared/**/*.test.ts'] },
}

export default defineConfig(({ mode }) => ({
  test: {
    ...TIERS[mode],
    // Test files share their process, so that the source is loaded and optimised once for each core.
    isolate: false,
    setupFiles: ['test/helpers/setup.ts'],
    maxWorkers: '100%',
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
}))
