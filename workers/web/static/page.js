// What every page gains from a script. All of them work without one.

// The server would refuse the second of a double click, and that answer would hide the first.
for (const form of document.querySelectorAll("form[method=post]")) {
  form.addEventListener("submit", (event) => {
    if (form.dataset.sent) event.preventDefault();
    form.dataset.sent = "yes";
  });
  addEventListener("pageshow", () => delete form.dataset.sent);
}

// In archived sound, position equals time on the timeline.
function connectPlayer(timeline, player) {
  const seconds = Number(timeline.dataset.seconds);
  for (const lane of timeline.querySelectorAll(".seeks")) {
    lane.addEventListener("click", (event) => {
      const box = lane.getBoundingClientRect();
      player.currentTime = (seconds * (event.clientX - box.left)) / box.width;
      player.play().catch(() => {});
    });
  }
  player.addEventListener("timeupdate", () => {
    timeline.querySelector(".playhead").setAttribute("x", `${(100 * player.currentTime) / seconds}%`);
  });
}

// A player that cannot load its file only turns grey.
async function explainFailure(player) {
  const address = new URL(player.getAttribute("src"), location.origin);
  const answer = await fetch(address, { headers: { Range: "bytes=0-0" } }).catch(() => null);
  const page = answer && !answer.ok && new DOMParser().parseFromString(await answer.text(), "text/html");
  const cause = (page && page.querySelector("main p")?.textContent) || "Reload the page, or download the file.";
  const notice = { className: "notice error", role: "alert", textContent: `This cannot be played: ${cause}` };
  player.after(Object.assign(document.createElement("p"), notice));
}

function isInUse() {
  const players = [...document.querySelectorAll("audio, video")];
  return document.querySelector("details[open]") || players.some((player) => !player.paused);
}

// Asks less and less often, since no worker may be running.
function reloadOnProgress({ watch, progress }, wait = 1000) {
  setTimeout(async () => {
    const now = await fetch(new URL(watch, location.origin)).then((answer) => answer.json()).catch(() => ({ progress }));
    if (now.progress !== progress && !isInUse()) location.replace(location.pathname);
    else reloadOnProgress({ watch, progress }, Math.min(wait * 1.3, 60000));
  }, wait);
}

const player = document.querySelector("#timeline audio");
if (player) connectPlayer(document.querySelector(".timeline"), player);

for (const each of document.querySelectorAll("audio, video")) {
  if (each.error) explainFailure(each);
  else each.addEventListener("error", () => explainFailure(each), { once: true });
}

const watched = document.querySelector("[data-progress]");
if (watched?.dataset.progress) reloadOnProgress(watched.dataset);
