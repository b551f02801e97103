// Keeps the parts of a page that are marked `data-live` up to date, from the page itself.

const PAUSE_MS = 2000;
// On a large collection counting is slow, and should take only a small share of the server.
const REST_PER_WORK = 10;

async function refresh() {
  const answer = await fetch(location.href);
  if (!answer.ok) return;
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (next && !next.isEqualNode(part)) part.replaceWith(next);
  }
}

for (let pause = PAUSE_MS; ; ) {
  await new Promise((resolve) => setTimeout(resolve, pause));
  const start = performance.now();
  // The server may be restarting.
  if (!document.hidden) await refresh().catch(() => {});
  pause = Math.max(PAUSE_MS, REST_PER_WORK * (performance.now() - start));
}
