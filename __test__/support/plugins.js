import { scratch } from '../../scripts/lib/dsh.js'

/** A folder that `dsh plugin add` takes, holding one plugin. */
export const pluginPackage = (name, source) =>
  scratch({
    'package.json': JSON.stringify({
      name,
      version: '1.0.0',
      type: 'module',
      exports: './index.js',
      dsh: { bundle: { patch: './patch.yml' } },
    }),
    'patch.yml': JSON.stringify([{ insert: [{ id: name, name }] }]),
    'index.js': source,
  })
