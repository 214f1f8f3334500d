// The browser half: the Inquest tab, which shows the page that the addon renders. dsh's module loader runs this file as it is.

'use strict'

// A block, so that our names stay out of the page's global scope.
{
  const POLL_MS = 1000

  /**
   * Replaces the page's content, and keeps what the reader has opened, closed, ticked or focused.
   * @param {Document} shown
   * @param {string} html
   */
  function updatePage(shown, html) {
    const fresh = new DOMParser().parseFromString(html, 'text/html')
    for (const step of shown.querySelectorAll('details'))
      fresh.getElementById(step.id)?.toggleAttribute('open', step.open)
    for (const box of shown.querySelectorAll('input'))
      fresh.getElementById(box.id)?.toggleAttribute('checked', box.checked)
    const focused = shown.hasFocus() ? shown.activeElement?.closest('[id]')?.id : undefined
    shown.body.replaceChildren(...fresh.body.children)
    const again = focused && shown.getElementById(focused)
    if (again) (again.querySelector('summary') ?? again).focus({ preventScroll: true })
  }

  /**
   * Stores the browser's language once, if nobody has picked one, so that slash commands can answer in it.
   * @param {any} ctx
   */
  function storeLanguage(ctx) {
    const settings = ctx.settingsScope.bind({ namespace: 'locale' })
    let decided = false
    const decide = () => {
      const { status, mode, writable, user } = settings.getSnapshot()
      if (decided || status === 'loading') return
      decided = true
      if (status !== 'ready' || mode !== 'host' || !writable || user?.preference !== undefined) return
      // Commands then fall back to the system's language.
      settings.set('preference', ctx.locale.getSnapshot().active === 'zh' ? 'zh' : 'en').catch(() => {})
    }
    ctx.effect(() => settings.subscribe(decide))
    decide()
  }

  /** @param {(name: string) => any} moduleOf */
  function client(moduleOf) {
    const { createElement, useEffect, useRef, useState } = moduleOf('react')

    /** @param {{ sessionId: string, rpc: any }} properties */
    function Report({ sessionId, rpc }) {
      const frame = useRef(null)
      const [firstPage, setFirstPage] = useState('')
      const [problem, setProblem] = useState('')
      useEffect(() => {
        let [version, open] = ['', true]
        const follow = async () => {
          const shown = frame.current?.contentDocument
          const isLoading = version !== '' && !shown?.querySelector('main')
          if (!document.hidden && !isLoading) {
            const answer = await rpc
              .call('/inquest', 'page', { sessionId, version })
              .catch((/** @type {Error} */ error) => ({ error }))
            if (!open) return
            setProblem(answer.error?.message ?? '')
            if (answer.value?.html && version) updatePage(shown, answer.value.html)
            // Without a base of its own, a link inside the frame would load dsh's page into it.
            else if (answer.value?.html)
              setFirstPage(answer.value.html.replace('<head>', '<head><base href="about:srcdoc">'))
            version = answer.value?.version ?? version
          }
          if (open) setTimeout(follow, POLL_MS)
        }
        follow()
        return () => void (open = false)
      }, [])
      // The frame's `prefers-color-scheme` follows the host's theme, and no script may run in it.
      const style = { border: 0, flex: 1, width: '100%', minHeight: '70vh' }
      return createElement(
        'div',
        { style: { display: 'flex', flexDirection: 'column', flex: 1, height: '100%' } },
        problem && createElement('p', { role: 'alert', style: { padding: '0 16px' } }, problem),
        firstPage &&
          createElement('iframe', {
            ref: frame,
            title: 'Inquest',
            sandbox: 'allow-same-origin',
            srcDoc: firstPage,
            style,
          }),
      )
    }

    return {
      inject: ['slots', 'connection'],
      /** @param {any} ctx */
      apply(ctx) {
        /** @param {{ sessionId: string }} properties */
        const Tab = ({ sessionId }) => createElement(Report, { key: sessionId, sessionId, rpc: ctx.connection.rpc })
        ctx.slots.inject('conversation.view', () =>
          ctx.slots.register({ name: 'conversation.view', id: 'inquest', order: 20, label: () => 'Inquest' }, Tab),
        )
        ctx.inject(['locale', 'settingsScope', 'remote'], storeLanguage)
      },
    }
  }

  Reflect.get(window, '__ModuleLoader__').load({ id: 'dsh-inquest', factory: client })
}
