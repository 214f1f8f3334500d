commands: [lerna]
launches: workspace_targets
flags:
  harmless: --stream --parallel
  packages: --scope
  narrows_with_value: --since --ignore
