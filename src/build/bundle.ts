// Builds dist/. A library is loaded from where npm put it, so that it gets its fixes. It is bundled only where that was
// measured to pay (docs/performance.md), and is then a dev dependency.
import { execFileSync } from 'node:child_process'
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { build, type BuildOptions, type Metafile, type Plugin } from 'esbuild'
import typescript from 'typescript'
import './grammar.ts'

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
/** These are bundled although they are dependencies: loading them from npm's files would add a quarter to a small run. */
const ALSO_BUNDLED = ['chalk', 'yargs']

/** The bundles of the command. All but the first two are loaded only by `record`, `replay` and `view`. */
const ENTRIES: Record<string, string> = {
  launch: 'src/cli/launch.ts',
  cli: 'src/cli/program.ts',
  record: 'src/cli/record/session.ts',
  recorder: 'src/api/recording/recorder.ts',
  replayer: 'src/api/replaying/replayer.ts',
  command: 'src/cli/record/user-command.ts',
  webrtc: 'src/endpoint/nethernet/link.ts',
  'sign-in': 'src/endpoint/sign-in/worker.ts',
  terminal: 'src/cli/view/terminal-library.ts',
}

const COMMON: BuildOptions = {
  outdir: 'dist',
  bundle: true,
  minifyWhitespace: true,
  lineLimit: 200,
  external: Object.keys(dependencies).filter((name) => !ALSO_BUNDLED.includes(name)),
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
}

/** yargs needs string-width only to lay out help, and setting up its Unicode tables is 5% of a small run. */
const lazyStringWidth: Plugin = {
  name: 'lazy',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^string-width$/, namespace: 'file' }, ({ resolveDir }) => ({
      path: resolveDir,
      namespace: 'lazy',
    }))
    onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: "export default (...args) => require('string-width').default(...args)",
      resolveDir: path,
    }))
  },
}

const separateEntries: Plugin = {
  name: 'separate entries',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\./ }, ({ path, resolveDir, kind }) => {
      const name = Object.keys(ENTRIES).find((entry) => resolve(ENTRIES[entry]) === resolve(resolveDir, path))
      return kind === 'dynamic-import' && name !== undefined ? { path: `./${name}.cjs`, external: true } : null
    })
    // terminal-kit loads its parts late, in a way that cannot be bundled, but has a second entry that does not.
    const eager = resolve('node_modules/terminal-kit/lib/termkit-no-lazy-require.js')
    onResolve({ filter: /^terminal-kit$|\/termkit\.js$/ }, () => ({ path: eager }))
    // `view` draws no images, and one of terminal-kit's image decoders is published without a licence.
    onLoad({ filter: /terminal-kit.lib.image\.js$/ }, () => ({ contents: 'exports.load = () => {}' }))
  },
}

/** prismarine-auth loads the libraries of two other ways to sign in, which are 9 of its 10 MB. A device code needs neither. */
const deviceCodeOnly: Plugin = {
  name: 'device code only',
  setup({ onLoad }) {
    onLoad({ filter: /node_modules.(@azure.msal-node|@xboxreplay.xboxlive-auth)/ }, () => ({ contents: '' }))
  },
}

/** Writes the types of a file, and of every file that those import. Declarations marked `@internal` are left out. */
function writeDeclarations(file: string): void {
  const target = join('dist/types', file.replace(/\.ts$/, '.d.ts'))
  if (existsSync(target)) return
  const source = readFileSync(join('src', file), 'utf8')
  const { outputText } = typescript.transpileDeclaration(source, { compilerOptions: { stripInternal: true } })
  mkdirSync(dirname(target), { recursive: true })
  writeFileSync(target, outputText.replaceAll(".ts'", ".js'"))
  for (const { fileName } of typescript.preProcessFile(outputText).importedFiles) {
    if (!fileName.startsWith('.')) throw new Error(`the public types of src/${file} must not depend on ${fileName}`)
    writeDeclarations(join(dirname(file), fileName))
  }
}

function writeLicences({ outputs }: Metafile): void {
  const inputs = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs))
  const folders = new Set(inputs.flatMap((input) => /^(?:\/?node_modules\/(?:@[^/]+\/)?[^/]+)+/.exec(input) ?? []))
  const texts = [...folders].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[sc]e/i.test(name))
    const name = folder.replace(/.*node_modules\//, '')
    // A package that is published without its licence needs a copy of it here, or the build fails.
    const path = file === undefined ? `src/build/licences/${name}.txt` : join(folder, file)
    return `${name}\n\n${readFileSync(path, 'utf8')}`
  })
  writeFileSync('dist/LICENSES.txt', ['The licences of the packages in this bundle.\n', ...texts].join('\n-----\n\n'))
}

rmSync('dist', { recursive: true, force: true })
mkdirSync('dist')
await build({
  ...COMMON,
  format: 'esm',
  entryPoints: { index: 'src/index.ts', keylog: 'src/keylog/keylog.ts' },
  plugins: [separateEntries],
})
// The command is CommonJS, because only a script can be given its compiled code.
const { metafile } = await build({
  ...COMMON,
  metafile: true,
  format: 'cjs',
  entryPoints: ENTRIES,
  outExtension: { '.js': '.cjs' },
  banner: { js: "'use strict';const bundleUrl=require('node:url').pathToFileURL(__filename).href;" },
  define: { 'import.meta.url': 'bundleUrl', 'import.meta.resolve': 'undefined' },
  plugins: [lazyStringWidth, separateEntries, deviceCodeOnly],
  // terminal-kit's folder of terminals has a README.
  loader: { '': 'empty' },
  supported: { 'dynamic-import': false },
})
copyFileSync('src/protocols/game/schema/schemas.json', 'dist/schemas.json')
for (const frozen of ['format-1-schemas.json.br', 'format-2-schemas.json.br']) {
  copyFileSync(`src/input/log/${frozen}`, `dist/${frozen}`)
}
copyFileSync('src/protocols/game/names/palettes.json', 'dist/palettes.json')
execFileSync(process.execPath, [...process.execArgv, 'src/build/code-cache.ts'], {
  stdio: ['ignore', 'ignore', 'inherit'],
})
writeDeclarations('index.ts')
writeLicences(metafile)
