const FIRST_ROWS = 8
const MORE_ROWS = 50

const body = document.querySelector('#runs tbody')
const more = document.querySelector('#more')
const filters = [...document.querySelectorAll('#worst select')]
let limit = FIRST_ROWS

const matches = (element) => filters.every(({ name, value }) => value === '' || element.dataset[name] === value)

function show() {
  const matching = [...body.rows].filter(matches)
  const shown = new Set(matching.slice(0, limit))
  for (const row of body.rows) row.hidden = !shown.has(row)
  for (const part of document.querySelectorAll('#trend .bar i')) part.classList.toggle('dim', !matches(part))
  more.hidden = matching.length <= limit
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
