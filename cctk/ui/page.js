// On a phone the sidebar covers the page, and Streamlit leaves it open after a link of ours.
window.cctkCloseSidebar ??= (event) => {
  if (matchMedia("(max-width: 767px)").matches && event.target.closest(".st-key-navigation a")) {
    document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
  }
};
document.addEventListener("click", window.cctkCloseSidebar);

// The page may be redrawn between the clicks of a double click, with another action under it.
window.cctkIgnoreSecondClick ??= (event) => {
  if (event.detail > 1 && event.target.closest("[class*=st-key-action-]")) {
    event.stopPropagation();
    event.preventDefault();
  }
};
document.addEventListener("click", window.cctkIgnoreSecondClick, true);

// The server cuts off a viewer who has lost their role, which Streamlit takes for a network fault.
window.cctkExplainCutOff ??= async () => {
  const { role, prefix } = window.cctkPage;
  const answer = await fetch(`${prefix}/sign-in/role`).then((sent) => sent.json(), () => null);
  if (answer?.role && answer.role !== role && answer.role !== "researcher") {
    location.assign(`${prefix}/sign-in?was=${role}`);
  }
};
window.cctkConnection ??= new MutationObserver(window.cctkExplainCutOff);
window.cctkConnection.observe(document.querySelector("[data-testid=stApp]"), {
  attributeFilter: ["data-test-connection-state"],
});
