// Builds dist/. A bundle starts in half the time that Node needs to find and load three hundred modules.
import { execFileSync } from 'node:child_process'
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { build, type BuildOptions, type Metafile, type Plugin } from 'esbuild'
import typescript from 'typescript'
import './grammar.ts'
import { bundleRecord, recordApart } from './record-bundle.ts'
import { bundleTerminal, terminalApart } from './terminal-bundle.ts'

const COMMON: BuildOptions = {
  outdir: 'dist',
  bundle: true,
  minifyWhitespace: true,
  lineLimit: 200,
  // Outside node_modules, pcap-parser's `new Buffer` prints a warning.
  external: ['pcap-parser'],
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
}

/** yargs needs string-width only to lay out help, and setting up its Unicode tables is a fifth of a small run. */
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

/** esbuild leaves regular expressions unescaped, and one such character makes V8 hold the whole source in two bytes each. */
function escapeNonAscii(path: string): void {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
  writeFileSync(path, readFileSync(path, 'utf8').replace(/[\x80-\uffff]/g, escaped))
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

function writeLicences(...bundles: Metafile[]): void {
  const inputs = bundles.flatMap(({ outputs }) => Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs)))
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
await build({ ...COMMON, format: 'esm', entryPoints: { index: 'src/index.ts', keylog: 'src/keylog/keylog.ts' } })
// The command is CommonJS, because only a script can be given its compiled code.
const { metafile } = await build({
  ...COMMON,
  metafile: true,
  format: 'cjs',
  entryPoints: { cli: 'src/cli/program.ts', launch: 'src/cli/launch.ts' },
  outExtension: { '.js': '.cjs' },
  banner: { js: "'use strict';const bundleUrl=require('node:url').pathToFileURL(__filename).href;" },
  define: { 'import.meta.url': 'bundleUrl', 'import.meta.resolve': 'undefined' },
  plugins: [lazyStringWidth, recordApart, terminalApart],
  supported: { 'dynamic-import': false },
})
escapeNonAscii('dist/cli.cjs')
copyFileSync('src/protocols/game/schemas.json', 'dist/schemas.json')
for (const frozen of ['format-1-schemas.json.br', 'format-2-schemas.json.br']) {
  copyFileSync(`src/input/log/${frozen}`, `dist/${frozen}`)
}
copyFileSync('src/protocols/game/names/palettes.json', 'dist/palettes.json')
execFileSync(process.execPath, [...process.execArgv, 'src/build/code-cache.ts'], {
  stdio: ['ignore', 'ignore', 'inherit'],
})
writeDeclarations('index.ts')
writeLicences(metafile, await bundleRecord(), await bundleTerminal())
