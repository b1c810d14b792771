// An error page's way back to the page of ours that led to it.

const button = document.getElementById("back");
if (button && document.referrer.startsWith(`${location.origin}/`) && history.length > 1) {
  button.hidden = false;
  button.addEventListener("click", () => history.back());
}
