// A search box for any page: <script src="https://ENGINE/static/box.js" async></script>
// It appears where its tag stands. Results are only ever set as text, never as markup.
(() => {
  const script = document.currentScript;
  const options = script.dataset;
  const engine = (path, query) => new URL(`../${path}?${new URLSearchParams(query)}`, script.src);
  const PAUSE_MS = 120;

  const language = options.lang || document.documentElement.lang || navigator.language;
  const say = language.toLowerCase().startsWith("zh")
    ? {
        search: "搜索",
        none: "没有找到相关结果",
        failed: "暂时无法搜索",
        all: (total) => `查看全部 ${total} 条结果`,
      }
    : {
        search: "Search",
        none: "Nothing was found",
        failed: "Search is not available just now",
        all: (total) => (total === 1 ? "See the one result" : `See all ${total} results`),
      };

  const STYLE = `
    :host { display: inline-block; width: 22em; max-width: 100%; }
    * { box-sizing: border-box; }
    [hidden] { display: none !important; }
    form {
      --paper: #fff; --ink: #1b2029; --muted: #5c6573; --line: #cfd5de;
      --accent: oklch(from var(--color, #1b4fc4) min(l, .53) c h);
      position: relative; margin: 0; color-scheme: light; text-align: start;
      font-size: 16px; font-weight: 400; line-height: 1.45;
    }
    form.dark {
      --paper: #1e222a; --ink: #e9ecf1; --muted: #a3abb9; --line: #414958;
      --accent: oklch(from var(--color, #1b4fc4) max(l, .76) min(c, .14) h);
      color-scheme: dark;
    }
    input, .panel { border: 1px solid var(--line); background: var(--paper); color: var(--ink); }
    input { width: 100%; padding: 7px 14px; border-radius: 20px; font: inherit; }
    input:focus { outline: 2px solid var(--accent); outline-offset: -1px; }
    .panel {
      position: absolute; z-index: 2147483647; top: calc(100% + 6px); overflow-y: auto;
      width: min(max(100%, 520px), 100vw - 16px); max-height: 70vh; padding: 6px;
      border-radius: 12px; box-shadow: 0 8px 28px #0003; font-size: 14px;
    }
    a, p { display: block; margin: 0; padding: 6px 10px; border-radius: 8px; color: inherit; }
    a { text-decoration: none; overflow-wrap: anywhere; }
    a:hover, a[aria-selected="true"] { background: color-mix(in srgb, var(--accent) 14%, var(--paper)); }
    [role="group"] { margin-bottom: 4px; padding-bottom: 4px; border-bottom: 1px solid var(--line); }
    b { color: var(--accent); font-size: 15px; font-weight: 600; }
    small, p { color: var(--muted); font-size: 13px; }
    small { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 2; }
    mark { background: none; color: var(--ink); font-weight: 650; }
    b mark { color: inherit; text-decoration: underline; }
    .section { overflow: hidden; padding: 3px 10px 3px 20px; text-overflow: ellipsis; white-space: nowrap; }
    .section::before { content: "# " / ""; color: var(--muted); }
    .all { color: var(--accent); }
  `;

  function element(name, attributes, ...children) {
    const made = document.createElement(name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.append(...children);
    return made;
  }

  const input = element("input", {
    type: "search",
    role: "combobox",
    placeholder: options.placeholder || say.search,
    maxlength: 500,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    "aria-label": say.search,
    "aria-autocomplete": "list",
    "aria-controls": "list",
    "aria-expanded": "false",
  });
  const list = element("div", { id: "list", role: "listbox", "aria-label": say.search });
  const notice = element("p", { role: "status" });
  const panel = element("div", { class: "panel", hidden: "" }, list, notice);
  const form = element("form", { role: "search" }, input, panel);
  const host = element("div", { class: "jujiao-box" });

  let links = [];
  let chosen = -1;
  let shownFor = "";
  let timer, request;

  // The spans count code points, where a string counts UTF-16 units.
  function marked(text, spans) {
    const characters = [...text];
    const piece = (start, end) => characters.slice(start, end).join("");
    const parts = spans.flatMap(([start, end], n) => [
      piece(n && spans[n - 1][1], start),
      element("mark", {}, piece(start, end)),
    ]);
    return [...parts, piece(spans.at(-1)?.[1])];
  }

  // A browser can only open web pages, so anything else leads to its saved copy.
  function option(url, kind, ...children) {
    const href = /^https?:\/\//.test(url) ? url : engine("saved", { url: url.split("#")[0] });
    return element("a", { href, class: kind, role: "option", tabindex: -1 }, ...children);
  }

  function group(hit) {
    const title = element("b", {}, ...marked(hit.title || hit.url, hit.title_highlights));
    const snippet = element("small", {}, ...marked(hit.snippet, hit.highlights));
    return element(
      "div",
      { role: "group", "aria-label": hit.title },
      option(hit.sections[0]?.url ?? hit.url, "page", title, snippet),
      ...hit.sections.map((section) => option(section.url, "section", section.title)),
    );
  }

  function show(rows, message = "") {
    list.replaceChildren(...rows);
    links = [...list.querySelectorAll("a")];
    links.forEach((link, n) => (link.id = `option-${n}`));
    notice.textContent = message;
    notice.hidden = !message;
    choose(-1);
    setOpen(host.shadowRoot.activeElement === input);
  }

  function setOpen(wanted) {
    panel.hidden = !(wanted && (links.length || notice.textContent));
    input.setAttribute("aria-expanded", !panel.hidden);
    const left = form.getBoundingClientRect().left;
    const room = document.documentElement.clientWidth - 8 - left - panel.offsetWidth;
    panel.style.left = `${Math.max(Math.min(room, 0), 8 - left)}px`;
  }

  function choose(number) {
    chosen = number;
    links.forEach((link, n) => link.setAttribute("aria-selected", n === chosen));
    input.setAttribute("aria-activedescendant", links[chosen]?.id ?? "");
    links[chosen]?.scrollIntoView({ block: "nearest" });
  }

  // Resolves to whether its answer is the one that is shown.
  async function search() {
    clearTimeout(timer);
    request?.abort();
    const { signal } = (request = new AbortController());
    const q = input.value;
    try {
      if (q.trim()) {
        const answer = await fetch(engine("api/box", { q }), { signal, credentials: "omit" });
        if (!answer.ok) throw new Error(`status ${answer.status}`);
        const { query, total, hits, color } = await answer.json();
        if (color) form.style.setProperty("--color", color);
        const all = option(engine("", { q: query }).href, "all", say.all(total));
        total ? show([...hits.map(group), all]) : show([], say.none);
      } else {
        show([]);
      }
      shownFor = q;
      return true;
    } catch (error) {
      if (signal.aborted) return false;
      console.warn(`Jujiao: is ${location.origin} among the origins of a public collection?`, error);
      shownFor = "";
      show([], say.failed);
      return false;
    }
  }

  function searchSoon(event) {
    clearTimeout(timer);
    // What an input method has not committed yet is spelling, and no query.
    if (!event.isComposing) timer = setTimeout(search, PAUSE_MS);
  }

  input.addEventListener("input", searchSoon);
  input.addEventListener("compositionend", searchSoon);
  input.addEventListener("focus", () => setOpen(true));
  input.addEventListener("blur", () => setOpen(false));
  input.addEventListener("keydown", async (event) => {
    // The page's own shortcuts cannot see that a text field has the focus.
    event.stopPropagation();
    // Safari ends the composition before its Enter arrives, which then has this code.
    if (event.isComposing || event.keyCode === 229) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      setOpen(true);
      choose(((chosen + 1 + step + links.length + 1) % (links.length + 1)) - 1);
    } else if (event.key === "Escape" && !panel.hidden) {
      event.preventDefault();
      setOpen(false);
    } else if (event.key === "Enter") {
      event.preventDefault();
      if (shownFor === input.value || (await search())) links[Math.max(chosen, 0)]?.click();
    }
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  // The field keeps the focus, or else the panel would close before the click.
  panel.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", () => input.blur());
  document.addEventListener("keydown", (event) => {
    const target = event.composedPath()[0];
    const isTyping = target.isContentEditable || target.matches?.("input, textarea, select");
    const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey;
    if (event.key === "/" && !isTyping && !isTaken) {
      event.preventDefault();
      input.focus();
    }
  });

  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

  // A page that has chosen its background is dark if its text is light. Others follow the system.
  function isDark() {
    if (["light", "dark"].includes(options.theme)) return options.theme === "dark";
    const styles = [document.body, document.documentElement].map((e) => getComputedStyle(e));
    if (styles.every((s) => s.backgroundColor === "rgba(0, 0, 0, 0)" && s.colorScheme === "normal")) {
      return systemIsDark.matches;
    }
    // A canvas gives the colour as numbers, whichever notation the page uses.
    const pen = element("canvas", { width: 1, height: 1 }).getContext("2d");
    pen.fillStyle = styles[0].color;
    pen.fillRect(0, 0, 1, 1);
    return pen.getImageData(0, 0, 1, 1).data[1] > 140;
  }

  function mount() {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    host.attachShadow({ mode: "open" }).append(form);
    host.shadowRoot.adoptedStyleSheets = [sheet];
    const parent = options.into && document.querySelector(options.into);
    if (parent) parent.append(host);
    else if (document.body.contains(script)) script.after(host);
    else document.body.prepend(host);

    const paint = () => form.classList.toggle("dark", isDark());
    const switches = new MutationObserver(paint);
    for (const root of [document.documentElement, document.body]) {
      switches.observe(root, { attributes: true });
    }
    systemIsDark.addEventListener("change", paint);
    input.addEventListener("focus", paint);
    paint();
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", mount);
  else mount();
})();
