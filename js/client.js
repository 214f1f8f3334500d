// The browser half: the Inquest tab, which shows the page that the addon renders. dsh's module loader runs this file as it is.

'use strict'

// A block, so that our names stay out of the page's global scope.
{
  const POLL_MS = 1000
  /** A channel and an endpoint: those of dsh 0.1.5 and later, then those of 0.1.0. */
  const ROUTES = [
    ['/api', 'inquest/page'],
    ['/inquest', 'page'],
  ]
  const WORDS = {
    en: { unreachable: 'dsh does not answer. Trying again.', failed: 'The report cannot be shown: ' },
    zh: { unreachable: 'dsh 没有响应，正在重试。', failed: '无法显示报告：' },
  }

  /** @param {Node} node */
  const isElement = (node) => node.nodeType === Node.ELEMENT_NODE
  /** @param {Node} node */
  const keyOf = (node) => `${node.nodeName} ${/** @type {Element} */ (node).id ?? ''}`

  /**
   * @param {Element} shown
   * @param {Element} fresh
   */
  function updateAttributes(shown, fresh) {
    for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name)
      // What is open is for the reader to say.
      if (name === 'open' || value === shown.getAttribute(name)) continue
      if (value === null) shown.removeAttribute(name)
      else shown.setAttribute(name, value)
    }
  }

  /**
   * Makes `shown` like `fresh`. A node that stays is never moved, which would cost it selection, focus and a click under way.
   * @param {Node} shown
   * @param {Node} fresh
   * @param {Element | undefined} beingRead It stays, even if a long run's page has no more room for it.
   */
  function updateNode(shown, fresh, beingRead) {
    if (shown.isEqualNode(fresh)) return
    if (!isElement(shown)) return void (shown.nodeValue = fresh.nodeValue)
    updateAttributes(/** @type {Element} */ (shown), /** @type {Element} */ (fresh))
    const [old, wanted] = [[...shown.childNodes], [...fresh.childNodes]]
    const wantedKeys = new Set(wanted.map(keyOf))
    const oldKeys = old.map(keyOf)
    let next = 0
    /** @param {number} end */
    const dropUpTo = (end) => old.slice(next, end).forEach((node) => node === beingRead || node.remove())
    for (const child of wanted) {
      const hasId = isElement(child) && /** @type {Element} */ (child).id !== ''
      // Without an id, only the next node that is still wanted can be the same one.
      const at = hasId
        ? oldKeys.indexOf(keyOf(child), next)
        : oldKeys.findIndex((key, index) => index >= next && wantedKeys.has(key))
      if (oldKeys[at] === keyOf(child)) {
        dropUpTo(at)
        updateNode(old[at], child, beingRead)
        next = at + 1
      } else shown.insertBefore(child, old[next] ?? null)
    }
    dropUpTo(old.length)
  }

  /**
   * The part of the page that the reader is at: where the selection, the pointer or the focus is, or else the first in view.
   * @param {Document} shown
   */
  function partBeingRead(shown) {
    const parts = [...shown.querySelectorAll('main > :not(#steps), #steps > .step')]
    const inView = parts.filter((part) => {
      const { top, bottom } = part.getBoundingClientRect()
      return bottom > 0 && top < shown.documentElement.clientHeight
    })
    const selection = shown.getSelection()
    return (
      inView.find((part) => selection?.isCollapsed === false && part.contains(selection.anchorNode)) ??
      inView.find((part) => part.matches(':hover')) ??
      inView.find((part) => part.matches(':focus-within, :target, :has(:target)')) ??
      inView[0]
    )
  }

  /**
   * @param {Document} shown
   * @param {Document} fresh
   */
  function updatePage(shown, fresh) {
    const part = partBeingRead(shown)
    const topBefore = part?.getBoundingClientRect().top ?? 0
    // At the top of the page the reader follows the verdict, whatever grows below it.
    const isScrolled = shown.documentElement.scrollTop > 0
    shown.documentElement.lang = fresh.documentElement.lang
    updateNode(shown.body, fresh.body, part?.matches('.step') ? part : undefined)
    if (isScrolled && part?.isConnected) shown.defaultView?.scrollBy(0, part.getBoundingClientRect().top - topBefore)
  }

  /** @param {string} html */
  const parse = (html) => new DOMParser().parseFromString(html, 'text/html')

  /**
   * Asks for a session's page, by whichever route this host has.
   * @param {any} rpc
   * @returns {(question: object) => Promise<any>} The host's answer, or nothing if there is none.
   */
  function createAsker(rpc) {
    let routes = ROUTES
    return async (question) => {
      for (const route of routes) {
        const answer = await rpc.call(...route, question).catch(() => undefined)
        if (!answer) continue
        routes = [route]
        return answer
      }
    }
  }

  /**
   * Follows a session's page. The host sends it only if it has changed.
   * @param {(question: object) => Promise<any>} ask
   * @param {string} sessionId
   */
  function followPage(ask, sessionId) {
    let version = ''
    /** @param {string} language */
    return async (language) => {
      const answer = await ask({ sessionId, version, language })
      version = answer?.value?.version ?? version
      return answer
    }
  }

  /**
   * Adds to a branch's page the headline of the session that it came from.
   * @param {Document} page
   * @param {string} parentHtml
   */
  function tellOfParent(page, parentHtml) {
    const [place, header] = [page.getElementById('parent-verdict'), parse(parentHtml).querySelector('header')]
    if (!place || !header) return
    place.append(...(header.querySelector('h1')?.childNodes ?? []))
    place.className = header.className
    place.hidden = false
  }

  /**
   * Follows a session's page, and that of its parent if it is a branch. `fresh` is absent if neither has changed.
   * @param {(question: object) => Promise<any>} ask
   * @param {string} sessionId
   * @returns {(language: string) => Promise<{ answer: any, fresh?: Document }>}
   */
  function followSession(ask, sessionId) {
    const askOwn = followPage(ask, sessionId)
    /** @type {typeof askOwn | undefined} */
    let askParent
    let [html, parentHtml] = ['', '']
    return async (language) => {
      const answer = await askOwn(language)
      const changed = answer?.value?.html ? parse((html = answer.value.html)) : undefined
      const parentId = changed?.getElementById('branch')?.dataset.parent
      if (parentId) askParent ??= followPage(ask, parentId)
      const newParentHtml = (await askParent?.(language))?.value?.html
      parentHtml = newParentHtml ?? parentHtml
      const fresh = changed ?? (newParentHtml ? parse(html) : undefined)
      if (fresh) tellOfParent(fresh, parentHtml)
      return { answer, fresh }
    }
  }

  /**
   * Stores the browser's language once, if nobody has picked one, so that slash commands can answer in it.
   * @param {any} ctx
   * @param {any} settings The host's locale settings.
   */
  function storeLanguage(ctx, settings) {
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

    /** @param {{ sessionId: string, ask: (question: object) => Promise<any>, languageNow: () => 'en' | 'zh' }} properties */
    function Report({ sessionId, ask, languageNow }) {
      const frame = useRef(null)
      const [firstPage, setFirstPage] = useState('')
      const [problem, setProblem] = useState('')
      const [notice, setNotice] = useState('')
      useEffect(() => {
        let [hasPage, open] = [false, true]
        const askForPage = followSession(ask, sessionId)
        /** @param {Document} shown */
        const refresh = async (shown) => {
          const language = languageNow()
          const { answer, fresh } = await askForPage(language)
          if (!open) return
          if (answer) setProblem(answer.ok ? '' : WORDS[language].failed + answer.error.message)
          else setProblem(WORDS[language].unreachable)
          if (answer?.ok) setNotice(answer.value.notice ?? '')
          if (fresh && hasPage) updatePage(shown, fresh)
          else if (fresh) {
            // Without a base of its own, a link inside the frame would load dsh's page into it.
            fresh.head.prepend(Object.assign(fresh.createElement('base'), { href: 'about:srcdoc' }))
            setFirstPage(`<!DOCTYPE html>${fresh.documentElement.outerHTML}`)
            hasPage = true
          }
        }
        const follow = async () => {
          const shown = frame.current?.contentDocument
          const isLoading = hasPage && !(shown?.readyState === 'complete' && shown.querySelector('main'))
          if (!document.hidden && !isLoading) await refresh(shown)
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
        notice && createElement('p', { role: 'status', style: { padding: '0 16px', fontWeight: 600 } }, notice),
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
        const ask = createAsker(ctx.connection.rpc)
        const languageNow = () => (ctx.get('locale')?.getSnapshot().active === 'zh' ? 'zh' : 'en')
        /** @param {{ sessionId: string }} properties */
        const Tab = ({ sessionId }) => createElement(Report, { key: sessionId, sessionId, ask, languageNow })
        ctx.slots.inject('conversation.view', () =>
          ctx.slots.register({ name: 'conversation.view', id: 'inquest', order: 20, label: () => 'Inquest' }, Tab),
        )
        ctx.inject(['locale', 'settingsScope', 'remote'], (/** @type {any} */ inner) =>
          storeLanguage(inner, inner.settingsScope.bind({ namespace: 'locale' })),
        )
        // Its name in dsh 0.2.
        ctx.inject(['locale', 'configForms', 'remote'], (/** @type {any} */ inner) =>
          storeLanguage(inner, inner.configForms.get('locale')),
        )
      },
    }
  }

  Reflect.get(window, '__ModuleLoader__').load({ id: 'dsh-inquest', factory: client })
}
