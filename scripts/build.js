import { buildAddon } from './lib/build.js'

buildAddon({ flags: ['--release', ...process.argv.slice(2)] })
