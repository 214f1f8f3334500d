commands: [cmake --build]
type: build
operands: names
flags:
  harmless: --clean-first
  harmless_with_value: -j --parallel --config --preset
  narrows_with_value: --target -t
  synonyms: -t=--target
