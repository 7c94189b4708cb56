import { dirname, join, relative, sep } from 'node:path'
import js from '@eslint/js'
import typescript from 'typescript-eslint'

const BASE = ['support', 'model', 'credentials', 'records']
const BELOW_API = [...BASE, 'protocols', 'filter', 'rules', 'input', 'output', 'analysis', 'endpoint', 'replay']

/** The parts of the game layer. Each may import those before it. */
const GAME_PARTS = ['schema', 'codec', 'names', 'content', 'summary', 'layout', 'version', 'state', 'decoder'].map(
  (part) => `protocols/game/${part}`,
)

/** What each folder of src may import besides itself. A folder takes the rule of its nearest listed parent. */
const MAY_IMPORT = {
  support: [],
  model: ['support'],
  credentials: ['support', 'model'],
  records: ['support', 'model', 'credentials'],
  // stack.ts puts the layers together, and gives the game layer its rules.
  protocols: [...BASE, 'rules'],
  'protocols/keys': BASE,
  'protocols/login': BASE,
  'protocols/flows': BASE,
  'protocols/net': [...BASE, 'protocols/flows'],
  'protocols/raknet': [...BASE, 'protocols/flows'],
  'protocols/nethernet': [...BASE, 'protocols/flows', 'protocols/keys'],
  'protocols/batch': [...BASE, 'protocols/keys', 'protocols/login'],
  'protocols/log': [...BASE, 'protocols/login'],
  'protocols/game': [...BASE, 'protocols/login'],
  ...Object.fromEntries(
    GAME_PARTS.map((part, index) => [
      part,
      [...BASE, 'protocols/login', 'protocols/game/problems.ts', ...GAME_PARTS.slice(0, index)],
    ]),
  ),
  filter: [...BASE, 'protocols/game'],
  rules: [...BASE, 'protocols/game', 'filter'],
  input: [...BASE, 'protocols'],
  output: BASE,
  analysis: [...BASE, 'protocols/login', 'protocols/game', 'filter', 'rules', 'output'],
  endpoint: [...BASE, 'protocols'],
  replay: [...BASE, 'protocols', 'endpoint'],
  api: BELOW_API,
  cli: [...BELOW_API, 'api', '../package.json'],
  keylog: [],
  build: [...BASE, 'protocols/game', 'cli'],
}

const SOURCE = join(import.meta.dirname, 'src')
const isWithin = (path, folder) => path === folder || path.startsWith(`${folder}/`)
const inSource = (path) => relative(SOURCE, path).replaceAll(sep, '/')

const importDirection = {
  create(context) {
    const folder = Object.keys(MAY_IMPORT).findLast((name) => isWithin(inSource(context.filename), name))
    if (folder === undefined) return {}
    const check = ({ source }) => {
      if (!source?.value?.startsWith('.')) return
      const target = inSource(join(dirname(context.filename), source.value))
      if ([folder, ...MAY_IMPORT[folder]].some((allowed) => isWithin(target, allowed))) return
      const message = `src/${folder} imports only from: ${MAY_IMPORT[folder].join(', ') || 'itself'}.`
      context.report({ node: source, message })
    }
    return { 'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration': check }
  },
}

export default [
  { ignores: ['dist', 'src/filter/grammar.*s'] },
  js.configs.recommended,
  ...typescript.configs.strict,
  {
    files: ['src/**/*.ts'],
    plugins: { bedshark: { rules: { 'import-direction': importDirection } } },
    rules: {
      'bedshark/import-direction': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      eqeqeq: 'error',
    },
  },
  {
    // Whatever prints must go through the masked view, and through Fields rather than the tape's columns.
    files: ['src/{analysis,api,cli,filter,output}/**/*.ts'],
    ignores: ['src/output/json/*.ts', 'src/analysis/anonymize/*.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        { property: 'unmasked', message: 'Only state and writers see credentials.' },
      ],
      'no-restricted-imports': ['error', { patterns: [{ group: ['**/model/tape.ts'], message: 'Use Fields.' }] }],
    },
  },
  {
    files: ['test/**/*.ts'],
    rules: { '@typescript-eslint/no-explicit-any': 'off', '@typescript-eslint/no-non-null-assertion': 'off' },
  },
  {
    files: ['bin/*.js'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
]
