# Reads `cargo nextest run`. Its own lines have a word that ends in column 12; what tests print is indented further.

/^    Starting [0-9]+ tests? across / { has_started = 1 }

/^ +Summary \[/ && index($0, "[") == 14 {
  has_summary = 1
  # `2/5 tests run`
  if ($0 ~ /\] +[0-9]+\/[0-9]+ tests? run/) print "stopped_early"
  next
}

has_started && /^ *[A-Z][A-Z0-9 +\/-]* \[[ >0-9.s]*\] / && (index($0, "[") == 14 || /^[A-Z]/) {
  word = substr($0, 1, index($0, "[") - 2)
  rest = substr($0, index($0, "]") + 2)
  sub(/^(\[[^]]*\] )?(\([^)]*\) )?/, "", rest)
  speaker = ""
  if (word ~ /SLOW|SLW|START|RETRY|DELAY|TERMINATING|TRMNTG|SETUP/ || !index(rest, " ")) next
  if (!(rest in results)) order[++test_count] = rest
  if (word ~ /SKIP/) results[rest] = "skipped"
  else results[rest] = word ~ /PASS|FLAKY| LEAK$/ && word !~ /FAIL/ ? "passed" : "failed"
  speaker = rest
  is_in_panic = 0
  next
}

/ panicked at |^ *Error: / { is_in_panic = 1 }
/^ *note: run with|^ *Cancelling due|^────/ { is_in_panic = 0 }

speaker != "" && is_in_panic {
  sub(/^    /, "")
  messages[speaker] = with_line(messages[speaker], $0)
}

END {
  read_targets(ENVIRON["INQUEST_RECORDS"] ".json")
  for (place = 1; place <= test_count; place++) {
    test = order[place]
    space = index(test, " ")
    binary = substr(test, 1, space - 1)
    record(results[test], binary in sources ? sources[binary] : binary, substr(test, space + 1), "", messages[test])
  }
  if (status != 0 && !has_started) print "not_loaded\t."
  else if (status != 0 && !has_summary) print "stopped_early"
  print "ended"
}

# Sets `sources`: the source file of each binary, by nextest's id of it. `file` has what `cargo metadata` printed.
function read_targets(file,    text, objects, count, at, package, kind, name, id) {
  getline text < file
  count = split(text, objects, "[{]")
  for (at = 1; at <= count; at++) {
    if (objects[at] ~ /^"name":"[^"]*","version":/) package = json_text(objects[at], "name")
    if (objects[at] !~ /^"kind":\["/) continue
    kind = substr(objects[at], length("\"kind\":[\"") + 1)
    sub(/".*/, "", kind)
    name = json_text(objects[at], "name")
    if (kind == "test") id = package "::" name
    else if (kind ~ /^(bin|bench|example)$/) id = package "::" kind "/" name
    else if (kind ~ /lib$|^proc-macro$/) id = package
    else continue
    sources[id] = json_text(objects[at], "src_path")
  }
}
