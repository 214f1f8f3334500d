# Go. conda-forge has go and golangci-lint; Debian has gotestsum.

go_project() {
  export GOTOOLCHAIN=local CGO_ENABLED=0
  write go.mod 'module example.com/demo' '' 'go 1.21'
  write none/none.go 'package none'
}

# go_tests [line…]: the lines are added to the package that is tested first.
go_tests() {
  write calc/calc_test.go 'package calc' 'import "testing"' 'func TestMultiplies(t *testing.T) {}' "$@"
  write good/good_test.go 'package good' 'import "testing"' 'func TestAdds(t *testing.T) {}' \
    'func TestDivides(t *testing.T) { t.Skip("later") }'
}

tool_go-test() {
  needs go
  local failed
  failed=$(one_failed TestSubtracts)
  go_project
  record empty "$NO_TESTS" 'go test ./...'
  go_tests
  record passed "$PASSED" 'go test ./...'
  record passed-cached "$PASSED" 'go test ./...'
  record passed-verbose "$PASSED" 'go test -v ./...'
  record passed-cover "$PASSED" 'go test -cover ./...'
  record passed-json "$PASSED" 'go test -json ./...'
  record empty-filter "$NO_TESTS" 'go test ./... -run Nothing'
  record empty-filter-verbose "$NO_TESTS" 'go test -v ./... -run Nothing'
  record empty-skipped "$ALL_SKIPPED" 'go test -v ./good -run TestDivides'
  record usage '{}' 'go test ./good -no-such-flag'
  record usage-race '{}' 'go test -race ./...'
  record usage-missing '{}' 'go test ./nothing'
  (cd good && record passed-here '{"passed":1,"failed":0,"skipped":1}' 'go test')
  go_tests 'func TestSubtracts(t *testing.T) { t.Fatal("got 1, want 0") }'
  record failed "$failed" 'go test ./...'
  record failed-verbose "$failed" 'go test -v ./...'
  record failed-json "$failed" 'go test -json ./...'
  (cd calc && record failed-here '{"passed":1,"failed":1,"failing":["TestSubtracts"]}' 'go test')
  go_tests 'func TestSubtracts(t *testing.T) {' 't.Run("zero", func(t *testing.T) {})' \
    't.Run("negative", func(t *testing.T) { t.Error("got 1, want 0") })' '}'
  record failed-subtests "$(fault_in TestSubtracts/negative)" 'go test ./...'
  record failed-subtests-verbose "$(fault_in TestSubtracts/negative)" 'go test -v ./...'
  go_tests 'func TestSubtracts(t *testing.T) { panic("no") }'
  record failed-panic "$failed" 'go test ./...'
  go_tests 'func TestSubtracts(t *testing.T) { missing() }'
  record failed-build "$(fault_in calc/calc_test.go)" 'go test ./...'
  go_tests 'func broken( {'
  record failed-setup "$(fault_in calc/calc_test.go)" 'go test ./...'
}

tool_gotestsum() {
  needs go gotestsum
  go_project
  record empty "$NO_TESTS" 'gotestsum'
  go_tests
  record passed "$PASSED" 'gotestsum'
  record passed-testname "$PASSED" 'gotestsum --format testname'
  record empty-skipped "$ALL_SKIPPED" 'gotestsum -- ./good -run TestDivides'
  record usage '{}' 'gotestsum --no-such-flag'
  go_tests 'func TestSubtracts(t *testing.T) { t.Fatal("got 1, want 0") }'
  record failed "$(one_failed TestSubtracts)" 'gotestsum'
  record failed-testname "$(one_failed TestSubtracts)" 'gotestsum --format testname'
  go_tests 'func TestSubtracts(t *testing.T) { missing() }'
  record failed-build "$(fault_in calc/calc_test.go)" 'gotestsum'
}

go_misprint() { write calc/bad.go 'package calc' '' 'import "fmt"' '' 'func Show() { fmt.Printf("%d", "x") }'; }
go_mistype() { write calc/bad.go 'package calc' '' 'func One() int { return "" }'; }

tool_go-build() {
  needs go
  go_project
  record passed '{}' 'go build ./...'
  record usage '{}' 'go build -no-such-flag'
  go_mistype
  record failed "$(fault_in calc/bad.go)" 'go build ./...'
  write calc/bad.go 'package calc' 'import _ "example.com/demo/missing"'
  record failed-import "$(fault_in calc/bad.go)" 'go build ./...'
}

tool_go-vet() {
  needs go
  go_project
  record passed '{}' 'go vet ./...'
  record usage '{}' 'go vet -no-such-flag'
  go_misprint
  record failed "$(fault_in calc/bad.go)" 'go vet ./...'
  go_mistype
  record failed-build "$(fault_in calc/bad.go)" 'go vet ./...'
}

tool_gofmt() {
  needs gofmt go
  go_project
  record passed '{}' 'gofmt -l .'
  record unchanged '{}' 'gofmt -l -w .'
  record usage '{}' 'gofmt -no-such-flag'
  write calc/bad.go 'package   calc'
  record failed "$(fault_in calc/bad.go)" 'gofmt -l .'
  record failed-diff "$(fault_in calc/bad.go)" 'gofmt -d .'
  record changed '{}' 'gofmt -l -w .'
  write calc/bad.go 'package   calc'
  record changed-go-fmt '{}' 'go fmt ./...'
  write calc/bad.go 'package calc' 'func broken( {'
  record failed-syntax "$(fault_in calc/bad.go)" 'gofmt -l .'
}

tool_golangci-lint() {
  needs go golangci-lint
  go_project
  record passed '{}' 'golangci-lint run'
  record usage '{}' 'golangci-lint run --no-such-flag'
  go_misprint
  record failed "$(fault_in calc/bad.go)" 'golangci-lint run'
  go_mistype
  record failed-build "$(fault_in calc/bad.go)" 'golangci-lint run'
}
