// The terminal library of `view` has a bundle of its own, which no other command loads.
import { createRequire } from 'node:module'
import { build, type Metafile, type Plugin } from 'esbuild'

/** For the main bundle: leaves the library out. */
export const terminalApart: Plugin = {
  name: 'terminal apart',
  setup({ onResolve }) {
    onResolve({ filter: /\/terminal-library\.ts$/ }, () => ({ path: './terminal.cjs', external: true }))
  },
}

/** terminal-kit loads its parts late, in a way that cannot be bundled, but has a second entry that does not. */
const eagerTerminalKit: Plugin = {
  name: 'eager terminal-kit',
  setup({ onResolve, onLoad }) {
    const path = createRequire(import.meta.url).resolve('terminal-kit/lib/termkit-no-lazy-require.js')
    onResolve({ filter: /^terminal-kit$|\/termkit\.js$/ }, () => ({ path }))
    // view uses none of these, and they would only delay its first screen.
    const unused = /terminal-kit.lib.(image\.js|document|vte|ScreenBuffer|TextBuffer|Palette)/
    onLoad({ filter: unused }, () => ({ contents: 'module.exports = class {}' }))
  },
}

export async function bundleTerminal(): Promise<Metafile> {
  const { metafile } = await build({
    entryPoints: ['src/cli/view/terminal-library.ts'],
    outfile: 'dist/terminal.cjs',
    bundle: true,
    format: 'cjs',
    platform: 'node',
    minifyWhitespace: true,
    plugins: [eagerTerminalKit],
    // Its folder of terminals has a README.
    loader: { '': 'empty' },
    logLevel: 'warning',
    metafile: true,
  })
  return metafile
}
