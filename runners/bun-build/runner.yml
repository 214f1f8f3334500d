commands: [bun build]
type: build
flags:
  harmless_with_value: --outdir --outfile --target
