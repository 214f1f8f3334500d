import { buildAddon } from './lib/build.js'

buildAddon({ flags: ['--release', '--features', 'node', ...process.argv.slice(2)] })
