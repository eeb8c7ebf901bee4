// Says that a request is under way, keeps it from being sent twice, and says why it failed.
// `on` comes from app.js.
const trouble = (text) => {
  const note = document.getElementById("trouble");
  note.textContent = text;
  note.hidden = !text;
};

{
  // What is under way, by its form or its address, and what to say of it.
  const underWay = new Map();
  const show = () => (document.getElementById("working").textContent = [...underWay.values()].at(-1) ?? "");
  const begin = (what, words) => (underWay.set(what, words), trouble(""), show());
  const end = (what) => (underWay.delete(what), show());
  const endAll = () => (underWay.clear(), show());

  // This comes before htmx's own listener, which would queue the second request.
  const refuseSecond = (event) => {
    if (!underWay.has(event.target)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("submit", refuseSecond, { capture: true });

  // A page is not told that its reader chose to stay or pressed Stop, so the wait has an end.
  const LONGEST_WAIT = 60_000;
  on("submit", 'form[method="post"]', (form, event) => {
    if (event.defaultPrevented) return;
    begin(form, event.submitter?.dataset.working ?? "Working…");
    setTimeout(end, LONGEST_WAIT, form);
  });
  addEventListener("beforeunload", (event) => event.defaultPrevented && endAll());
  addEventListener("pageshow", (event) => event.persisted && endAll());

  on("htmx:beforeSend", "form:not([data-composer])", (form, { detail: { requestConfig, xhr } }) => {
    if (requestConfig.triggeringEvent?.type !== "submit") return;
    begin(form, form.querySelector(".busy") ? "" : "Working…");
    xhr.addEventListener("loadend", () => {
      const leaving = xhr.getResponseHeader("HX-Redirect") ?? xhr.getResponseHeader("HX-Refresh");
      if (leaving) setTimeout(end, LONGEST_WAIT, form);
      else end(form);
    });
  });

  // A browser shows nothing while a file is being made, and tells the page nothing once it has come.
  const download = async (address) => {
    const answer = await fetch(address, { redirect: "manual" });
    const name = /filename="(.+)"/.exec(answer.headers.get("Content-Disposition"))?.[1];
    if (!name) return location.assign(address); // to the page that says why not
    const href = URL.createObjectURL(await answer.blob());
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(URL.revokeObjectURL, LONGEST_WAIT, href);
  };
  on("click", "a[data-slow-file]", ({ href }, event) => {
    event.preventDefault();
    if (underWay.has(href)) return;
    begin(href, "Making the file…");
    download(href).catch(() => trouble(UNREACHABLE)).finally(() => end(href));
  });

  // The server hangs up on such a request, which would lose the rest of the form.
  const refuseHuge = (event) => {
    const box = event.target;
    if (box.type !== "file") return;
    if ([...box.files].reduce((sum, file) => sum + file.size, 0) <= document.body.dataset.largestRequest) return trouble("");
    box.value = "";
    event.stopPropagation();
    trouble(REFUSALS[413]);
  };
  document.addEventListener("change", refuseHuge, { capture: true });

  const UNREACHABLE = "Greenroom cannot be reached. Try again in a moment.";
  const REFUSALS = {
    400: "That could not be accepted. If it is very long, shorten it.",
    403: "That was refused: your role may have changed, or the page has expired. Reload it.",
    404: "That is no longer there. Reload the page.",
    413: "That is too large to send. Choose a smaller file.",
    429: "That was done too often. Wait a minute, then try again.",
  };
  on("htmx:sendError", "body", () => trouble(UNREACHABLE));
  on("htmx:responseError", "body", (_, { detail }) =>
    trouble(REFUSALS[detail.xhr.status] ?? "That did not work. Try again, or reload the page."),
  );
  on("htmx:beforeRequest", "body", () => trouble(""));

  // A stale page must not be taken for a live one.
  on("htmx:wsOpen", "[ws-connect]", (live) => {
    live.dataset.live = "";
    trouble("");
  });
  on("htmx:wsClose", "[ws-connect]", (live, event) => {
    delete live.dataset.live;
    const { code } = event.detail.event;
    if (code === 4403) trouble("This page is no longer live. Reload it.");
    else if (code > 1001) trouble("The live connection was lost. Reconnecting…");
  });
  htmx.config.wsReconnectDelay = (tries) => Math.min(250 * 2 ** tries, 5000);
}
