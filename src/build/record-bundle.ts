// `record` has a bundle of its own, because WebRTC alone is as large as the rest of bedshark.
import { build, type Metafile, type Plugin } from 'esbuild'

/** For the main bundle: leaves `record` out, to be loaded when it is run. */
export const recordApart: Plugin = {
  name: 'record apart',
  setup({ onResolve }) {
    onResolve({ filter: /\/record\/session\.ts$/ }, () => ({ path: './record.cjs', external: true }))
  },
}

export async function bundleRecord(): Promise<Metafile> {
  const { metafile } = await build({
    entryPoints: ['src/cli/record/session.ts'],
    outfile: 'dist/record.cjs',
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20.19',
    minifyWhitespace: true,
    lineLimit: 200,
    banner: { js: "'use strict';const bundleUrl=require('node:url').pathToFileURL(__filename).href;" },
    define: { 'import.meta.url': 'bundleUrl' },
    logLevel: 'warning',
    metafile: true,
  })
  return metafile
}
