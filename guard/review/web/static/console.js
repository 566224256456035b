// Keys, local times, the sliders and the demo's link. These pages also work without this file.

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select, textarea")) return;
  const key = event.key.toLowerCase();
  const rows = [...document.querySelectorAll("[data-row]")];
  const step = { j: 1, k: -1 }[key];
  if (rows.length && step) rows[Math.max(0, rows.indexOf(document.activeElement) + step)]?.focus();
  else [...document.querySelectorAll("[data-key]")].find((control) => control.dataset.key === key)?.click();
});

// The second press of a double press must not label the next answer, which nobody has read yet.
const READING_MS = 700;
for (const button of document.querySelectorAll("[data-fresh] button")) {
  button.disabled = true;
  setTimeout(() => (button.disabled = false), READING_MS);
}

const local = new Intl.DateTimeFormat([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
for (const time of document.querySelectorAll("time")) {
  time.title = time.textContent;
  time.textContent = local.format(new Date(time.dateTime));
}

for (const tuner of document.querySelectorAll("[data-steps]")) {
  const steps = JSON.parse(tuner.dataset.steps);
  tuner.addEventListener("input", ({ target }) => {
    const position = Math.round(target.value * 100);
    for (const figure of tuner.querySelectorAll("[data-figure]")) figure.textContent = steps[position][figure.dataset.figure];
    const zone = tuner.querySelector(".zone");
    const [x, width] = zone.dataset.above === "true" ? [position, 100 - position] : [0, position];
    zone.setAttribute("x", `${x}%`);
    zone.setAttribute("width", `${width}%`);
  });
}

// The demo prints a link with its token after the #, which a browser sends to no server.
const token = new URLSearchParams(location.hash.slice(1)).get("token");
if (token) {
  history.replaceState(null, "", location.pathname + location.search);
  const field = document.querySelector("[name=token]");
  if (field) {
    field.value = token;
    field.form.submit();
  }
}
