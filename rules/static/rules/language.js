// Switches the language without losing what the page holds. Typed text stays in memory, and is stored nowhere.
"use strict";
{
  const switcher = document.querySelector("form.languages");
  const FIELDS = "#content form :is(input, textarea, select)[name]:not([type=submit], [name=csrfmiddlewaretoken])";
  const isTicked = (field) => field.type === "checkbox" || field.type === "radio";
  const keyOf = (field) => (isTicked(field) ? `${field.name}=${field.value}` : field.name);
  const fieldsOf = (page) => new Map([...page.querySelectorAll(FIELDS)].map((field) => [keyOf(field), field]));
  const isInlineRow = (key) => /-\d+-/.test(key);

  function copy(from, to) {
    if (to.type === "file") to.files = from.files;
    else if (isTicked(to)) to.checked = from.checked;
    else if (to.multiple) {
      const values = new Set([...from.selectedOptions].map((option) => option.value));
      for (const option of to.options) option.selected = values.has(option.value);
    } else to.value = from.value;
  }

  function restore(typed) {
    for (const [key, field] of fieldsOf(document)) {
      if (typed.has(key) && !key.endsWith("-TOTAL_FORMS")) copy(typed.get(key), field);
    }
  }

  function restoreInlineRows(typed) {
    for (const total of document.querySelectorAll("[name$='-TOTAL_FORMS']")) {
      const missing = typed.get(total.name)?.value - total.value;
      for (let row = 0; row < missing; row++) total.parentElement.querySelector(".add-row a")?.click();
    }
    for (const [key, field] of fieldsOf(document)) if (isInlineRow(key) && typed.has(key)) copy(typed.get(key), field);
  }

  function show(html, typed) {
    document.open(); // Unlike replacing the body, this runs the new page's scripts.
    document.addEventListener("DOMContentLoaded", () => restore(typed));
    window.addEventListener("load", () => setTimeout(restoreInlineRows, 0, typed));
    document.write(html);
    document.close();
  }

  function stay(button) {
    const note = Object.assign(document.createElement("p"), { className: "next-step", lang: button.lang });
    note.textContent = button.dataset.later;
    document.querySelector("#content").prepend(note);
    button.hidden = true;
  }

  // A form with a field or button named "repeatable" can be sent that way again without changing anything.
  function repetition() {
    const form = document.querySelector("[name=repeatable]")?.form;
    if (!form) return {};
    const body = new FormData(form);
    body.set("repeatable", "");
    return { method: "POST", body };
  }

  const isEdited = (field) => {
    if (isTicked(field)) return field.checked !== field.defaultChecked;
    if (!field.options) return field.value !== field.defaultValue;
    return field.multiple || field.selectedIndex !== Math.max(0, [...field.options].findIndex((o) => o.defaultSelected));
  };

  switcher?.addEventListener("submit", async (event) => {
    const typed = fieldsOf(document);
    const answersPost = "answersPost" in switcher.dataset;
    if (!answersPost && ![...typed.values()].some(isEdited)) return;
    event.preventDefault();
    const button = event.submitter;
    await fetch(switcher.action, { method: "POST", body: new FormData(switcher, button), redirect: "manual" });

    const answer = await fetch(location.href, answersPost ? repetition() : {});
    const html = await answer.text();
    const fresh = fieldsOf(new DOMParser().parseFromString(html, "text/html"));
    const isSamePage = typed.size > 0 && [...typed.keys()].every((key) => fresh.has(key) || isInlineRow(key));
    if (answer.ok && !answer.redirected && (isSamePage || !answersPost)) show(html, typed);
    else stay(button);
  });
}
