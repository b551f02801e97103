// As much of a browser's window as a pager needs, for sandbox.py. Nothing here does anything: it
// only notes the markup that scripts write, and the address that they would go to.
const __sandbox = (function (page) {
  const written = [], created = [], deferred = [], unsure = new Set();
  let script = null, destination = null;

  // Stands for any object or function that is not modelled, so that a script gets past it.
  const anything = new Proxy(function () {}, {
    get: (_, name) => name === Symbol.toPrimitive ? () => "" : name === "length" ? 0
      : typeof name === "symbol" ? undefined : anything,
    set: () => true,
    apply: () => anything,
    construct: () => anything,
  });
  const lenient = (object, other = () => anything) =>
    new Proxy(object, { get: (own, name) => name in own ? own[name] : other(name) });
  // What a browser would do from here on is unknown, as when a script asks a server for data.
  function giveUp() { unsure.add(script); return anything; }
  const write = (...parts) => { written.push(parts.join("")); };
  const defer = (callback) => { if (typeof callback === "function") deferred.push([script, callback]); };
  const listen = (event, callback) => { if (/load/i.test(event)) defer(callback); };
  const encodePair = (...pair) => pair.map(encodeURIComponent).join("=");
  const go = (href) => { destination = String(href); };

  const location = {
    ...page.location, assign: go, replace: go, reload() {},
    toString: () => page.location.href,
  };
  for (const part of ["href", "search", "pathname"]) {
    const prefix = (value) => part === "search" && !String(value).startsWith("?") ? "?" : "";
    Object.defineProperty(location, part, {
      get: () => page.location[part], set: (value) => go(prefix(value) + value),
    });
  }

  function element(attributes = {}, other = undefined) {
    const own = {
      value: "", href: "", textContent: "", innerText: "", dataset: {}, ...attributes,
      getAttribute: (name) => typeof own[name] === "string" ? own[name] : null,
      setAttribute(name, value) { own[name] = String(value); },
      insertAdjacentHTML: (_, markup) => write(markup),
      appendChild(child) { if (typeof child === "string") own.textContent += child; return child; },
    };
    for (const name in attributes) if (name.startsWith("data-")) own.dataset[name.slice(5)] = own[name];
    for (const name of ["innerHTML", "outerHTML"]) {
      Object.defineProperty(own, name, {
        get: () => "", set(markup) { write(markup); own.textContent = String(markup); },
      });
    }
    return lenient(own, other);
  }

  const named = new Map();
  const remember = (node, attributes) => {
    for (const name of [attributes.name, attributes.id]) if (name && !named.has(name)) named.set(name, node);
    return node;
  };
  const forms = page.forms.map(({ attributes, fields }) => {
    const inputs = Object.fromEntries(fields.map((f) => [f.name, remember(element(f), f)]));
    const form = element({ action: "", method: "get", ...attributes }, (name) => inputs[name] ?? anything);
    form.elements = inputs;
    form.submit = () => {
      if (String(form.method).toLowerCase() === "post") return giveUp();
      const pairs = Object.entries(inputs).map(([name, input]) => encodePair(name, input.value));
      go(String(form.action).split("?")[0] + "?" + pairs.join("&"));
    };
    return remember(form, attributes);
  });
  for (const attributes of page.elements) remember(element(attributes), attributes);
  for (const form of forms) if (typeof form.name === "string" && !(form.name in forms)) forms[form.name] = form;
  const byName = (name) => named.get(name) ?? remember(element(), { name });
  const select = (selector) => byName(String(selector).replace(/^#/, ""));

  const document = {
    write, writeln: write, forms, cookie: "", referrer: "", title: "", URL: page.location.href,
    body: element(), readyState: "complete", addEventListener: listen,
    getElementById: byName, querySelector: select, createTextNode: String,
    getElementsByName: (name) => [byName(name)],
    getElementsByClassName: () => [element()], querySelectorAll: () => [element()],
    createElement(tag) {
      const node = element();
      if (/^a$/i.test(tag)) created.push(node);
      return node;
    },
  };

  // jQuery itself needs far more of a browser, so its commonest calls stand in for it.
  const jQuery = lenient(function (selector) {
    if (typeof selector === "function") return defer(selector);
    const node = typeof selector === "string" ? select(selector) : selector;
    const put = (markup) => { write(markup ?? ""); return chain; };
    const access = (name, value) => value === undefined ? node[name] : (node[name] = value, chain);
    const chain = lenient({
      0: node, length: 1, html: put, append: put, prepend: put, before: put, after: put,
      ready: defer, attr: access, val: (value) => access("value", value), submit: () => node.submit(),
      data: (name) => node["data-" + name],
    }, (name) => /^(?:empty|show|hide|css|text|find|\w+Class)$/.test(String(name)) ? () => chain : giveUp);
    return chain;
  }, () => giveUp);

  class URLSearchParams extends Map {
    constructor(query = "") {
      const decode = (part) => decodeURIComponent(part.replaceAll("+", " "));
      const pairs = String(query).replace(/^\?/, "").split("&").filter(Boolean);
      super(pairs.map((pair) => pair.split("=").map(decode)));
    }
    toString() { return [...this].map(([name, value = ""]) => encodePair(name, value)).join("&"); }
  }
  // Only its query can be changed. A relative one is resolved once it has left the sandbox.
  class URL {
    constructor(href) {
      const [start, query] = String(href).split("#")[0].split("?");
      Object.assign(this, { start, searchParams: new URLSearchParams(query) });
    }
    get href() { return `${this.start}?${this.searchParams}`; }
    toString() { return this.href; }
  }

  const window = globalThis;
  Object.assign(window, {
    window, self: window, top: window, parent: window, open: go, addEventListener: listen,
    document: lenient(document, (name) => named.get(name) ?? anything),
    navigator: lenient({ userAgent: "Mozilla/5.0", appName: "Netscape", language: "en" }),
    setTimeout: defer, setInterval() {}, alert() {}, console: anything, screen: anything,
    event: anything, fetch: giveUp, XMLHttpRequest: giveUp, URL, URLSearchParams,
  });
  for (const [name, node] of named) if (!(name in window)) window[name] = node;
  for (const owner of [window, document]) Object.defineProperty(owner, "location", { get: () => location, set: go });
  for (const name of ["$", "jQuery"]) Object.defineProperty(window, name, { get: () => jQuery, set() {} });
  Object.defineProperty(window, "onload", { get: () => null, set: defer });

  return {
    begin(number) { script = number; },
    finishLoading() {
      for (const [owner, callback] of deferred.splice(0)) {
        script = owner;
        try { callback(jQuery); } catch { giveUp(); }
      }
      const quoted = (text) => String(text).replaceAll("&", "&amp;").replaceAll('"', "&quot;");
      for (const a of created) write(`<a href="${quoted(a.href)}">${a.textContent || a.innerText}</a>`);
      return { markup: written.join(""), unsure: [...unsure] };
    },
    click(handler, attributes) {
      destination = script = null;
      const node = element(attributes);
      new Function(handler).call(node);
      return destination ?? (node.href === (attributes.href ?? "") ? "" : String(node.href));
    },
  };
})(__page);
