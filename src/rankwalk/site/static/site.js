// What every page gets: times in the reader's zone, copy buttons, and checks before sending.

const TIME = {
  weekday: "short", day: "numeric", month: "short", year: "numeric",
  hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short",
};
for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString("en-GB", TIME);
}

// A deadline is typed in the reader's zone, which the form sends along.
for (const input of document.querySelectorAll("input[type=datetime-local]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  input.form.elements.zone.value = input.form.querySelector(".zone").textContent = zone;
  if (input.dataset.time) {
    const time = new Date(input.dataset.time);
    input.value = new Date(time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  }
}

for (const button of document.querySelectorAll("button[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  });
}

for (const input of document.querySelectorAll("input[type=file]")) {
  input.addEventListener("change", () => {
    const tooLarge = input.files[0]?.size > input.dataset.megabytes * 1e6;
    input.setCustomValidity(tooLarge ? `Choose a file under ${input.dataset.megabytes} MB.` : "");
    input.reportValidity();
  });
}

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  const form = event.target;
  if (form.ariaBusy || (question && !confirm(question))) return event.preventDefault();
  // A second click would drop the first one's answer, which may hold links that are shown once.
  form.ariaBusy = true;
  setTimeout(() => (form.ariaBusy = null), 5000);
});
