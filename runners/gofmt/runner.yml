# It exits 0 whatever it finds, so it is never a check.
commands: [gofmt, goimports, gofumpt]
languages: go c
flags:
  harmless: -l -s -d -e
  fixes: -w
