# Reads `go test -v`. With `-json` the packages' lines are mixed, so they are first sorted into a stream for each.

/^\{"(Time|Action|ImportPath)":/ {
  stream = json_text($0, "Package")
  if (stream == "" || !index($0, "\"Action\":\"output\"")) next
  part_count = split(unfinished[stream] json_text($0, "Output"), parts, "\n")
  for (part = 1; part < part_count; part++) keep(stream, parts[part])
  unfinished[stream] = parts[part_count]
  next
}

{ keep("", $0) }

END {
  for (stream in line_counts) read_stream(stream)
  if (status > 128 || (status != 0 && ENVIRON["INQUEST_FAILS_FAST"] != "")) print "stopped_early"
  else if (status != 0 && !package_count) print "not_loaded\t."
  else if (status != 0 && !red_package_count) print "stopped_early"
  print "ended"
}

# Also notes where a top-level test begins that is seen to end or pause. What lies between is that test's own output,
# which may be a whole run of `go test` on a fixture.
function keep(stream, line,    number) {
  number = ++line_counts[stream]
  lines[stream, number] = line
  if (!parse(line) || index(name, "/")) return
  if (word == "RUN" || word == "CONT") last_start[stream, name] = number
  else if (word != "NAME" && last_start[stream, name]) {
    is_closed[stream, last_start[stream, name]] = 1
    last_start[stream, name] = 0
  }
}

# Sets `word` and `name`. A test's output with no line end may stand before them.
function parse(line,    words) {
  if (!index(line, "=== ") && !index(line, "--- ")) return 0
  if (!match(line, /=== (RUN|PAUSE|CONT|NAME) +[^ ]+$/) && !match(line, /--- (PASS|FAIL|SKIP): [^ ]+ \(-?[0-9.]+s\)$/)) return 0
  split(substr(line, RSTART, RLENGTH), words, / +/)
  word = words[2]
  name = words[3]
  return 1
}

function read_stream(stream,    number, line, top, fields) {
  start_package()
  for (number = 1; number <= line_counts[stream]; number++) {
    line = lines[stream, number]
    if (parse(line)) {
      top = name
      sub(/\/.*/, "", top)
      if (open_count && !(top in is_open) && !(top in is_paused)) continue
      follow_event(name == top, (stream, number) in is_closed)
    } else if (!open_count && line ~ /^(ok  |FAIL)\t[^ \t]+[ \t]/) {
      split(line, fields, /[ \t]+/)
      end_package(fields[2], fields[1] == "FAIL", line ~ /\[(build|setup) failed\]/)
    } else if (!open_count && line ~ /^\? +\t/) {
      package_count++
    } else if (!open_count && (line == "PASS" || line == "FAIL")) {
      has_finished = 1
      speaker = 0
    } else {
      sub(/^ +/, "", line)
      messages[speaker] = with_line(messages[speaker], line)
    }
  }
}

function follow_event(is_top, will_close) {
  if (word == "RUN") {
    places[name] = ++test_count
    names[test_count] = name
  }
  if (!(name in places)) return
  speaker = places[name]
  if (word == "NAME") return
  states[speaker] = word
  if (!is_top) return
  if (word == "PAUSE") is_paused[name] = 1
  if (will_close && !(name in is_open)) {
    is_open[name] = 1
    open_count++
  } else if (word != "RUN" && word != "CONT" && name in is_open) {
    delete is_open[name]
    open_count--
  }
}

function start_package() {
  split("", places); split("", names); split("", states); split("", messages); split("", is_open); split("", is_paused)
  test_count = open_count = speaker = has_finished = 0
}

function end_package(package, is_red, has_not_built,    place, state, result, failure_count) {
  package_count++
  red_package_count += is_red
  # With no test begun, `init` or `TestMain` gave up.
  if (has_not_built || (is_red && !test_count)) print "not_loaded\t" package
  else if (is_red && !has_finished) print "stopped_early"
  for (place = 1; place <= test_count; place++) {
    state = states[place]
    if (state == "PASS:") result = "passed"
    else if (state == "SKIP:") result = "skipped"
    else if (state == "FAIL:" || (is_red && state != "PAUSE")) result = "failed"
    else continue
    failure_count += result == "failed"
    record(result, package, names[place], "", messages[place])
  }
  if (is_red && test_count && !failure_count) record_other_failure(package, messages[0])
  start_package()
}
