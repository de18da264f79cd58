// Setting in and out by clicking. The two text fields are the truth; this only fills them in.

const DAY = 86400;
const CHOICE = ["start", "end", "out_is_set"];
const editor = document.querySelector(".editor");
const fields = editor.querySelector("form").elements;
const seconds = (microseconds) => Math.floor(Number(microseconds) / 1e6);
const [from, to, usual, tolerance] = ["from", "to", "usual", "tolerance"].map((name) => seconds(editor.dataset[name]));
const held = JSON.parse(editor.dataset.held).map((span) => span.map((at) => at / 1e6));
const clock = JSON.parse(editor.dataset.clock);
const offsetAt = (at) => (at < clock.change ? clock.before : clock.after);
const timeOfDay = (at) => new Date(at * 1000).toISOString().slice(11, 19);
const spellLength = (length) => `${Math.floor(length / 60)}m ${length % 60}s`;

// As the channel's clocks show it, with the offset in the hour that they repeat.
function spell(at) {
  const offset = offsetAt(at);
  const repeated = clock.before - clock.after;
  const isRepeated = clock.change - repeated <= at && at < clock.change + repeated;
  const suffix = (offset < 0 ? "-" : "+") + timeOfDay(Math.abs(offset)).slice(0, 5).replace(":", "");
  return timeOfDay(at + offset) + (isRepeated ? suffix : "");
}

// The instant nearest to `near` that has this time of day, or NaN.
function read(text, near) {
  const found = /^\s*([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?(?:([+-]\d\d):?(\d\d))?)?\s*$/.exec(text);
  if (!found) return NaN;
  const [, hour, minute, second = 0, zoneHours, zoneMinutes] = found;
  const nearest = (offset) => {
    const ofDay = hour * 3600 + minute * 60 + Number(second) - offset;
    return ofDay + Math.round((near - ofDay) / DAY) * DAY;
  };
  if (zoneHours) return nearest(zoneHours * 3600 + (zoneHours[0] + zoneMinutes) * 60);
  const readings = [clock.before, clock.after].filter((offset) => offsetAt(nearest(offset)) === offset).map(nearest);
  return readings.sort((one, other) => Math.abs(one - near) - Math.abs(other - near))[0] ?? NaN;
}

function chosen() {
  const start = read(fields.start.value, (from + to) / 2);
  return { start, end: read(fields.end.value, (start || from) + usual) };
}

// Until the out point is set by hand, it follows the in point at the show's usual length.
function set(edge, at) {
  if (Number.isNaN(at)) return;
  fields[edge].value = spell(at);
  if (edge === "end") fields.out_is_set.value = "yes";
  else if (!fields.out_is_set.value || !(chosen().end > at)) fields.end.value = spell(at + usual);
  show();
}

function show() {
  const { start, end } = chosen();
  const length = end > start ? end - start : 0;
  const selection = editor.querySelector(".selection");
  selection.setAttribute("x", `${(100 * (start - from)) / (to - from) || 0}%`);
  selection.setAttribute("width", `${(100 * length) / (to - from)}%`);
  editor.querySelector("output").value = length ? `The clip lasts ${spellLength(length)}.` : "";
  const recorded = held.reduce((sum, [first, last]) => sum + Math.max(0, Math.min(last, end) - Math.max(first, start)), 0);
  const lacking = Math.round(length - recorded);
  Object.assign(editor.querySelector("#unrecorded"), {
    hidden: !(from <= start && end <= to && lacking > tolerance), // `held` knows only the window
    textContent: `${spellLength(lacking)} of it was not recorded.`,
  });
  editor.querySelector(".to-clip span").textContent = `${fields.start.value}–${fields.end.value}`;
  for (const tile of editor.querySelectorAll(".tiles li")) {
    tile.classList.toggle("inside", seconds(tile.dataset.from) >= start && seconds(tile.dataset.from) < end);
  }
  for (const image of editor.querySelectorAll("[data-preview]")) image.src = withChoice(image.src, ["start", "end"]);
  for (const link of editor.querySelectorAll("[data-zoom]")) link.href = withChoice(link.href, CHOICE);
  // So that the choice survives Back and Reload.
  history.replaceState(null, "", editor.dataset.path + withChoice(location.href, CHOICE).search + location.hash);
}

function withChoice(address, names) {
  const url = new URL(address);
  for (const name of names) url.searchParams.set(name, fields[name].value);
  return url;
}

async function loadCaptions(section) {
  const link = section.querySelector(".load");
  const answer = await fetch(new URL(link.getAttribute("href"), location.origin));
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  link.replaceWith(...page.querySelector("main").children);
  section.querySelector("input").addEventListener("input", ({ target }) => {
    const words = target.value.trim().toLowerCase();
    for (const line of section.querySelectorAll("li")) {
      line.hidden = !line.querySelector("span").textContent.toLowerCase().includes(words);
    }
  });
}

editor.addEventListener("click", ({ target, clientX }) => {
  const { edge, by, whole } = target.dataset;
  if (whole !== undefined) fields.out_is_set.value = "";
  if (by) set(edge, chosen()[edge] + Number(by));
  else if (edge) set(edge, seconds(target.closest("[data-at]").dataset.at));
  else if (target.closest(".window")) {
    const box = target.closest(".window").getBoundingClientRect();
    set("start", Math.round(from + ((to - from) * (clientX - box.left)) / box.width));
  }
});
fields.start.addEventListener("input", () => {
  const { start } = chosen();
  if (start && !fields.out_is_set.value) fields.end.value = spell(start + usual);
});
fields.end.addEventListener("input", () => (fields.out_is_set.value = "yes"));
for (const edge of ["start", "end"]) {
  // Written anew, a time in the repeated hour says which of the two is shown.
  fields[edge].addEventListener("change", () => {
    if (chosen()[edge]) fields[edge].value = spell(chosen()[edge]);
    show();
  });
  // Enter would publish a clip whose pictures nobody has seen.
  fields[edge].addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    fields[edge].dispatchEvent(new Event("change"));
  });
}

show();
loadCaptions(editor.querySelector("#captions"));
