// A ballot of scores or pairs, whose fields need no script but for the draft.

import { keepDraft } from "./draft.js";

keepDraft(document.querySelector("#ballot"));
