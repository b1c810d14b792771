// The page's one live region, and the notice for when the server cannot be reached.

export function announce(text) {
  const live = document.getElementById("live");
  // Emptied first, so that the same verdict twice is spoken twice.
  live.textContent = "";
  requestAnimationFrame(() => (live.textContent = text));
}

export function trouble(text) {
  const notice = document.getElementById("trouble");
  if (text && text !== notice.textContent) announce(text);
  notice.textContent = text;
  notice.hidden = !text;
}
