// Keeps a ballot's unsent answers in this browser, so that a reload loses nothing.

const UNSENT = "Draft saved, not yet submitted";

/** Restore the form's draft, and save it on each change. `missing(name)` may add a field. */
export function keepDraft(form, missing = () => {}) {
  const key = `rankwalk ${location.pathname} ${form.dataset.topic}`;
  const status = form.querySelector("#draft");
  // A draft is out of date once its expert has submitted or withdrawn, here or elsewhere.
  const basis = form.dataset.basis;
  let storage;
  try {
    storage = localStorage;
  } catch {
    return; // the browser forbids storage
  }

  const draft = JSON.parse(storage.getItem(key));
  if (draft?.basis === basis) {
    for (const [name, value] of draft.answers) {
      const field = form.elements.namedItem(name) ?? (value && missing(name));
      if (field) field.value = value;
    }
    document.querySelector("#restored").hidden = false;
    status.textContent = UNSENT;
  } else {
    storage.removeItem(key);
  }

  form.addEventListener("input", () => {
    const answers = [...new FormData(form)].filter(([name]) => name !== "token");
    storage.setItem(key, JSON.stringify({ basis, answers }));
    status.textContent = UNSENT;
  });
  document.querySelector("#from-last")?.addEventListener("click", (event) => {
    if (storage.getItem(key) && !confirm("Replace your draft by that list?")) event.preventDefault();
    else storage.removeItem(key);
  });
  document.querySelector("#restored button").addEventListener("click", () => {
    storage.removeItem(key);
    location.replace(location.href);
  });
}
