marks: [package.json]
separate_if: ['{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,yarn.lock}']
scripts: { format: package_json, files: package.json }
members:
  - { file: pnpm-workspace.yaml, at: /packages }
  - { file: package.json, at: /workspaces/packages }
  - { file: package.json, at: /workspaces }
code: [src, lib, bin]
values:
  # dsh-inquest needs 20 itself.
  node: { from: { files: '{.nvmrc,.node-version}', with: '^v?([2-9]\d)\b' }, or: '24' }

managers:
  - when: [pnpm-lock.yaml, pnpm-workspace.yaml, { files: package.json, with: '"packageManager": *"pnpm@' }]
    words:
      script: pnpm run {name}
      script_of_all: pnpm -r --no-bail run {name}
      script_of_one: pnpm --filter {./member} run {name}
      exec: pnpm exec
      install: pnpm install --frozen-lockfile
      no_scripts: --ignore-scripts
    # It fetches the version that `packageManager` names.
    tools: [npm install --global pnpm@10]
  - when: [.yarnrc.yml, { files: package.json, with: '"packageManager": *"yarn@[2-9]' }]
    words:
      script: yarn run {name}
      script_of_one: yarn --cwd {member} run {name}
      exec: yarn run
      install: yarn install --immutable
      no_scripts: --mode=skip-build
    tools: [npm install --global --force corepack]
  # `yarn workspaces run` fails if one member lacks the script.
  - when: [yarn.lock, { files: package.json, with: '"packageManager": *"yarn@' }]
    words:
      script: yarn run {name}
      script_of_one: yarn --cwd {member} run {name}
      exec: yarn run
      install: yarn install --frozen-lockfile
      no_scripts: --ignore-scripts
  - when: ['{package-lock,npm-shrinkwrap}.json']
    words:
      script: npm run {name}
      script_of_all: npm run {name} --workspaces --if-present
      script_of_one: npm run {name} --workspace {member}
      exec: npx --no --
      install: npm ci
      no_scripts: --ignore-scripts
  - words:
      script: npm run {name}
      script_of_all: npm run {name} --workspaces --if-present
      script_of_one: npm run {name} --workspace {member}
      exec: npx --no --
      install: npm install --no-package-lock
      no_scripts: --ignore-scripts
shorter: { npm run test: npm test }

checks:
  test:
    - scripts: [test, 'test:ci', 'test:run', 'test:unit', tests]
    - { run: '{exec} vitest run', when: [{ files: package.json, with: '"vitest":' }] }
    - { run: 'CI=true {exec} react-scripts test', when: [{ files: package.json, with: '"react-scripts":' }] }
    - { run: '{exec} ng test --watch=false', when: [angular.json] }
    - { run: '{exec} jest', when: [{ files: package.json, with: '"jest":' }] }
    - { run: '{exec} mocha', when: [{ files: package.json, with: '"mocha":' }] }
    - { run: node --test, when: [{ files: package.json, with: 'node [^"]*--test\b' }] }
  lint:
    - scripts: [lint, 'lint:check', 'lint:ci', 'check:lint', 'test:lint']
    - { run: '{exec} eslint .', when: ['{eslint.config.*,.eslintrc*}'] }
    - { run: '{exec} biome lint', when: ['biome.{json,jsonc}'] }
  typecheck:
    - scripts: [typecheck, type-check, check-types, 'check:types', 'type:check', 'test:types', 'lint:types', types, tsc]
    - run: '{exec} tsc --noEmit'
      when: [tsconfig.json]
      # With `references` it would check nothing, and a workspace's file is only there to be extended.
      unless:
        - { files: tsconfig.json, with: '"references"' }
        - { files: package.json, with: '"workspaces"' }
        - pnpm-workspace.yaml

install:
  - run: '{install} {no_scripts}'
    unless: &needs_scripts
      - files: package.json
        with: '"(?:preinstall|install|postinstall|prepare)": *"[^"]*"'
        except: '"(?:npx )?(?:husky|simple-git-hooks|lefthook|only-allow)[\w .-]*"'
      - files: '{package.json,package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,yarn.lock}'
        with: '["\s/](?:node-gyp|node-addon-api|nan|prebuild-install|node-pre-gyp|prisma|puppeteer|cypress|electron)["@:]'
  - { run: '{install}', when: *needs_scripts }
