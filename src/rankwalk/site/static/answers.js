// A ballot of scores or pairs.

import { keepDraft } from "./draft.js";

const form = document.querySelector("#ballot");
keepDraft(form);

// Enter goes on to the next question. Left alone, it would submit a half-filled ballot.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault();
  const next = event.target.closest(".score, .pair").nextElementSibling;
  (next?.querySelector("[type=number], :checked") ?? form.elements.confidence).focus();
});
