# Reads `cargo test`. A test may print a whole run of its own, so `depth` counts the runs that are open.

/^\{"reason":"compiler-artifact"/ && !target_count {
  source = json_text($0, "src_path")
  executable = json_text($0, "executable")
  if (executable != "") {
    sources[file_name(executable)] = source
    executables[file_name(executable)] = executable
  }
  if (index($0, "\"doctest\":true")) {
    crate = json_text($0, "name")
    gsub(/-/, "_", crate)
    # A dependency can have the name of a member.
    if (!(crate in libraries) || index($0, "path+file:")) libraries[crate] = source
  }
  next
}

# `Running tests/fee.rs (target/debug/deps/fee-1a2b)`, or with `-v` the command line.
/     Running / {
  word_count = split($0, words, /[ ()`']+/)
  for (word = 1; word <= word_count; word++) {
    binary = file_name(words[word])
    if (binary in sources && !(binary in has_run)) {
      has_run[binary] = 1
      start_target(sources[binary], executables[binary])
      next
    }
  }
}

/   Doc-tests [^ ]+$/ {
  crate = $NF
  gsub(/-/, "_", crate)
  if (crate in libraries) {
    start_target(libraries[crate], "")
    delete libraries[crate]
    next
  }
}

!target_count { next }

/^running [0-9]+ tests?$/ {
  if (++depth > 1) has_inner_run = 1
  else is_past_tests = speaker = 0
  next
}

/^test result: (ok|FAILED)\. / {
  if (depth && !--depth) settle_open_tests()
  is_red = 0
  next
}

# A test's own run says this too, but before the result of the binary that it is in.
/error: (test|doctest) failed, to rerun pass/ { is_red = 1 }

depth == 1 && /^(failures|successes):$/ {
  is_past_tests = 1
  is_in_failure_list = $0 == "failures:"
  speaker = 0
  next
}

depth == 1 && /^---- .* stdout ----$/ {
  is_in_failure_list = 0
  speaker = places[substr($0, 6, length($0) - 17)]
  next
}

is_in_failure_list && /^    / && (substr($0, 5) in places) {
  results[places[substr($0, 5)]] = "failed"
  next
}

speaker {
  if ($0 !~ /^note: run with `RUST_BACKTRACE/) messages[speaker] = with_line(messages[speaker], $0)
  next
}

# Output that is not captured can stand before the name, or between it and the result.
depth && !is_past_tests && match($0, /test [^ ]+( - .*)? \.\.\. /) {
  name = substr($0, RSTART + 5, RLENGTH - 10)
  said = substr($0, RSTART + RLENGTH)
  sub(/ - (should panic|compile fail|compile)$/, "", name)
  if (depth > 1 && name in places) next
  places[name] = ++test_count
  names[test_count] = name
  results[test_count] = said == "ok" ? "passed" : said == "FAILED" ? "failed" : said ~ /^ignored(,|$)/ ? "skipped" : ""
  is_inner[test_count] = depth > 1
}

END {
  end_target()
  if (status > 128 || (status != 0 && target_count && !red_target_count)) print "stopped_early"
  else if (status != 0 && !target_count) print "not_loaded\t."
  print "ended"
}

function file_name(path) {
  sub(/.*[\/\\]/, "", path)
  return path
}

function start_target(its_source, its_executable) {
  end_target()
  target_count++
  suite = its_source
  program = its_executable
}

# The list of failures has named all that failed.
function settle_open_tests(    place) {
  for (place = 1; place <= test_count; place++) if (results[place] == "") results[place] = "passed"
  is_in_failure_list = speaker = 0
}

# Where the lines of two runs are mixed, the binary itself says which tests are its own.
function list_own_tests(own,    command, line) {
  command = program
  gsub(/'/, "'\"'\"'", command)
  command = "'" command "' --list </dev/null 2>/dev/null"
  while ((command | getline line) > 0) if (sub(/: (test|benchmark|bench)$/, "", line)) own[line] = 1
  close(command)
}

function end_target(    place, name, id, result, failure_count, own) {
  split("", own)
  if (has_inner_run && program != "") list_own_tests(own)
  is_red = is_red && status != 0
  red_target_count += is_red
  for (place = 1; place <= test_count; place++) {
    name = names[place]
    if (is_inner[place] && !(name in own)) continue
    result = results[place] == "" && is_red ? "failed" : results[place]
    if (result == "") continue
    # A doc test's line is no part of its name, but it gives twins their order.
    id = ""
    if (match(name, / ?\(line [0-9]+\)$/)) {
      id = substr(name, RSTART)
      gsub(/[^0-9]/, "", id)
      id = sprintf("%09d", id)
      name = substr(name, 1, RSTART - 1)
      sub(/ -$/, "", name)
    }
    failure_count += result == "failed"
    record(result, suite, name, id, messages[place])
  }
  if (is_red && depth) print "stopped_early"
  if (is_red && !failure_count) record_other_failure(suite, "")
  split("", places); split("", names); split("", results); split("", messages); split("", is_inner)
  test_count = depth = speaker = is_red = has_inner_run = is_past_tests = is_in_failure_list = 0
}
