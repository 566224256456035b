// Sends the form, and shows the reply's lines as they come: pieces of text, then the result or an error.

const form = document.getElementById("trial");
const [idle, problem, live, result] = ["idle", "problem", "live", "result"].map((id) => document.getElementById(id));
const streamed = live.querySelector(".text");
let running;

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

async function run(signal) {
  const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)), signal });
  if (response.status === 401) throw new Error("Your login has ended. Reload the page to log in again.");
  if (!response.ok) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    throw new Error(page.querySelector("[role=alert]")?.textContent ?? `HTTP ${response.status}`);
  }
  for await (const event of events(response)) {
    if (event.error) throw new Error(event.error);
    if (event.html) return event.html;
    streamed.append(event.text);
  }
  throw new Error("The connection ended before the verdict.");
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  running?.abort();
  const { signal } = (running = new AbortController());
  [idle.hidden, problem.hidden, live.hidden] = [true, true, false];
  streamed.replaceChildren();
  result.replaceChildren();
  live.scrollIntoView({ block: "nearest" });
  try {
    // The server has escaped all text in it.
    result.innerHTML = await run(signal);
    result.querySelector(".card").scrollIntoView({ block: "nearest" });
  } catch (error) {
    if (signal.aborted) return;
    [problem.textContent, problem.hidden] = [error.message, false];
  }
  live.hidden = true;
});

for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    const example = JSON.parse(button.dataset.example);
    for (const name of ["mode", "question", "context", "answer", "system"]) form.elements[name].value = example[name] ?? "";
    form.elements.local_only.checked = Boolean(example.local_only);
    form.requestSubmit();
  });
}
