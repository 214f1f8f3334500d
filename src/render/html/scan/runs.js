const FIRST_ROWS = 8
const FIRST_WARNINGS = 3
const MORE_ROWS = 50

const body = document.querySelector('#runs tbody')
const more = document.querySelector('#more')
const filters = [...document.querySelectorAll('#worst select')]
const totals = document.querySelector('#totals')
const ofAllRuns = [...totals.children]
let limit = FIRST_ROWS

const matches = (element) => filters.every(({ name, value }) => value === '' || element.dataset[name] === value)

function showTotals() {
  const isFiltered = filters.some(({ value }) => value !== '')
  const figures =
    [...document.querySelectorAll('template.totals')].find(matches) ?? document.querySelector('#no-totals')
  totals.replaceChildren(...(isFiltered ? [figures.content.cloneNode(true)] : ofAllRuns))
  document.body.classList.toggle('filtered', isFiltered)
}

function show() {
  const matching = [...body.rows].filter(matches)
  // A run that warned was let through, so no number of failures may push them all out of view.
  const isSorted = document.querySelector('#runs th[aria-sort]') !== null
  const warned = isSorted ? [] : matching.filter((row) => row.dataset.verdict === 'warn').slice(0, FIRST_WARNINGS)
  const shown = new Set([...matching.slice(0, limit), ...warned])
  for (const row of body.rows) row.hidden = !shown.has(row)
  for (const part of document.querySelectorAll('#trend .bar i')) part.classList.toggle('dim', !matches(part))
  more.hidden = matching.length === shown.size
  showTotals()
  document.querySelector('#matching').textContent = `${shown.size} / ${matching.length}`
}

function sortBy(heading) {
  const ascending = heading.ariaSort !== 'ascending'
  for (const other of heading.parentElement.children) other.ariaSort = null
  heading.ariaSort = ascending ? 'ascending' : 'descending'
  const compare = (a, b) => {
    const [left, right] = [a.cells[heading.cellIndex], b.cells[heading.cellIndex]]
    if ('key' in left.dataset) return left.dataset.key - right.dataset.key
    return left.textContent.localeCompare(right.textContent)
  }
  body.append(...[...body.rows].sort((a, b) => (ascending ? compare(a, b) : compare(b, a))))
  show()
}

for (const heading of document.querySelectorAll('#runs th')) heading.addEventListener('click', () => sortBy(heading))
for (const filter of filters) filter.addEventListener('change', show)
more.addEventListener('click', () => {
  limit += MORE_ROWS
  show()
})
// A browser puts the filters' values back when the reader returns from a run's page.
addEventListener('pageshow', show)
show()
