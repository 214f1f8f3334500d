# What the readers of runners' output share. src/roll_call/records.rs has the format. Keep to POSIX awk.

BEGIN { print "began" }

{
  sub(/\r$/, "")
  if (index($0, "\033")) gsub(/\033\[[0-9;]*m|\033\(B/, "")
}

function record(result, suite, name, id, message) {
  gsub(/\t/, " ", name)
  print result "\t" suite "\t" name "\t" id "\t" (result == "failed" ? message : "")
}

# A failure that belongs to no test, as of a teardown.
function record_other_failure(suite, message) {
  record("failed", suite, "(outside any test)", "", message)
}

function with_line(message, line) {
  return length(message) > 2000 ? message : message line "\037"
}

# The string that a line of JSON has under a key.
function json_text(line, key,    start, text, rest, escaped) {
  start = index(line, "\"" key "\":\"")
  if (!start) return ""
  rest = substr(line, start + length(key) + 4)
  while (match(rest, /["\\]/)) {
    text = text substr(rest, 1, RSTART - 1)
    if (substr(rest, RSTART, 1) == "\"") break
    escaped = substr(rest, RSTART + 1, 1)
    rest = substr(rest, RSTART + 2)
    if (escaped == "n") text = text "\n"
    else if (escaped == "t") text = text "\t"
    else if (escaped != "u") text = text escaped
    else {
      escaped = substr(rest, 1, 4)
      text = text (escaped == "003c" ? "<" : escaped == "003e" ? ">" : escaped == "0026" ? "&" : "")
      rest = substr(rest, 5)
    }
  }
  return text
}
