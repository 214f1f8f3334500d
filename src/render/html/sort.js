for (const heading of document.querySelectorAll('#runs th')) {
  heading.querySelector('button').addEventListener('click', () => {
    const ascending = heading.ariaSort !== 'ascending'
    for (const other of heading.parentElement.children) other.ariaSort = null
    heading.ariaSort = ascending ? 'ascending' : 'descending'
    const body = document.querySelector('#runs tbody')
    const { compare } = new Intl.Collator(undefined, { numeric: true })
    const key = (row) => row.cells[heading.cellIndex].dataset.key ?? row.cells[heading.cellIndex].textContent
    body.append(...[...body.rows].sort((a, b) => compare(key(a), key(b)) * (ascending ? 1 : -1)))
  })
}
