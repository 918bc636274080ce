// Keeps a page current. The server renders it afresh every second, and between passes the event stream
// brings each item's count and mean. Ids stay percent-encoded here, and never become markup.

const POLL_MS = 1000;
const SILENCE_MS = 5000;
const LONGEST_URL = 8000; // What proxies commonly allow.

const pause = document.getElementById("pause");
const offline = document.getElementById("offline");
const arrived = new Map(); // By item: its latest live update, and when that came.
let stream = null;
let streamUrl = "";

const isFollowing = () => !document.hidden && pause.ariaPressed !== "true";

// Changes only what differs, so that focus, selection and typed text stay as they are.
function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.hasAttribute("data-keep")) return;
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((child, place) => (olds[place] ? morph(olds[place], child) : old.append(child)));
  olds.slice(freshes.length).forEach((child) => child.remove());
}

function showLive(body) {
  const places = Number(body.dataset.places);
  const digits = { minimumFractionDigits: places, maximumFractionDigits: places };
  for (const row of body.querySelectorAll("[data-item]")) {
    const live = arrived.get(decodeURIComponent(row.dataset.item));
    if (!live) continue;
    const texts = { count: live.count.toLocaleString("en"), mean: live.mean.toLocaleString("en", digits) };
    for (const cell of row.querySelectorAll("[data-live]")) {
      const text = texts[cell.dataset.live].replace("-", "−");
      if (cell.textContent === text) continue;
      cell.textContent = text;
      if (body === document.body) flash(cell);
    }
    const { low, high } = row.closest("table")?.dataset ?? {};
    const share = Math.min(Math.max((live.mean - low) / (high - low), 0), 1);
    row.querySelector("circle.mean")?.setAttribute("cx", `${100 * share}%`);
  }
}

function flash(cell) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  cell.animate({ backgroundColor: ["var(--flash)", "transparent"] }, 1200);
}

// A browser allows few connections to one host, so a hidden tab gives up its stream.
function listen() {
  const rows = isFollowing() ? [...document.querySelectorAll("[data-item]")] : [];
  let url = rows.length ? `/api/updates?topic=live&board=${document.body.dataset.board}` : "";
  for (const item of rows.map((row) => `&item=${row.dataset.item}`).sort()) {
    if (url.length + item.length < LONGEST_URL || !url.includes("&item=")) url += item;
  }
  if (url === streamUrl && stream?.readyState !== EventSource.CLOSED) return;
  stream?.close();
  [streamUrl, stream] = [url, url ? new EventSource(url) : null];
  stream?.addEventListener("live", ({ data }) => {
    const update = JSON.parse(data);
    if (update.removed) return arrived.delete(update.item);
    arrived.set(update.item, { ...update, at: performance.now() });
    showLive(document.body);
  });
}

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(30 * POLL_MS) });
  if (response.status === 401) return location.reload();
  if (response.status >= 500) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!isFollowing()) return;
  const passBegan = performance.now() - 1000 * fresh.body.dataset.age;
  for (const [item, live] of arrived) if (!(live.at > passBegan)) arrived.delete(item);
  showLive(fresh.body);

  const focused = document.activeElement.closest("tbody a")?.href;
  morph(document.body, fresh.body);
  document.title = fresh.title;
  if (focused && document.activeElement.href !== focused) {
    [...document.links].find((link) => link.href === focused)?.focus({ preventScroll: true });
  }
}

// What the server last said of the scores holds only for as long as it keeps saying so.
function withdrawFreshness(state, label) {
  for (const freshness of document.querySelectorAll(".freshness")) {
    freshness.className = `freshness ${state}`;
    freshness.querySelector("b").textContent = label;
  }
}

function showOffline() {
  offline.hidden = false;
  withdrawFreshness("bad", "Out of date");
}

pause.hidden = false;
pause.addEventListener("click", () => {
  pause.ariaPressed = String(pause.ariaPressed !== "true");
  if (!isFollowing()) withdrawFreshness("quiet", "Paused");
  listen();
});
document.addEventListener("visibilitychange", listen);
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  document.querySelector("input[type=search]")?.focus();
});

while (true) {
  listen();
  await new Promise((resume) => setTimeout(resume, POLL_MS));
  if (!isFollowing()) continue;
  const silence = setTimeout(showOffline, SILENCE_MS);
  await refresh().then(() => (offline.hidden = true), showOffline);
  clearTimeout(silence);
}
