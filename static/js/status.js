// The page's one live region, and the notice for when something did not reach the server.

export function announce(text) {
  const live = document.getElementById("live");
  // Emptied first, so that the same verdict twice is spoken twice.
  live.textContent = "";
  requestAnimationFrame(() => (live.textContent = text));
}

export function trouble(text, link) {
  const notice = document.getElementById("trouble");
  notice.hidden = !text;
  if (text === (notice.dataset.text ?? "")) return;
  if (text) announce(text);
  notice.dataset.text = text;
  notice.replaceChildren(text, ...(link ? [" ", link] : []));
}

export const reasonIn = (html) => new DOMParser().parseFromString(html, "text/html").querySelector("main p")?.textContent;

// Say why the server turned a request down, from the error page that it sent.
export function refusal(response, html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const why = reasonIn(html) ?? "That did not go through.";
  const signIn = page.querySelector("a[data-sign-in]");
  if (signIn) {
    signIn.removeAttribute("target");
    signIn.removeAttribute("class");
    signIn.href = `${signIn.getAttribute("href")}?next=${encodeURIComponent(location.pathname)}`;
  }
  trouble(`${why} What you typed is ${response.status === 409 ? "still here" : "kept in this browser"}.`, signIn);
}
