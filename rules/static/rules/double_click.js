// Sends a form once. A second click would cancel the first answer, which may hold the only copy of a new key.
"use strict";
{
  // A download or a stopped page never replaces this one, so the form must come back to life.
  const PATIENCE_MS = 20000;
  let sentAt = new WeakMap();

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || form.method !== "post") return;
    if (Date.now() - (sentAt.get(form) ?? 0) < PATIENCE_MS) event.preventDefault();
    else sentAt.set(form, Date.now());
  });
  document.addEventListener("change", (event) => sentAt.delete(event.target.form));
  window.addEventListener("pageshow", () => (sentAt = new WeakMap()));
}
