/* global document, location, URLSearchParams */

/** @param {string} selector Of an element that every page has. */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const search = /** @type {HTMLInputElement} */ (find("input"));

/** @param {HTMLElement} parent */
const entriesOf = (parent) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(":scope > article")]);

/**
 * An entry shows if it has every word, or if something above or below it does.
 * @param {HTMLElement} entry
 * @param {string[]} words
 * @returns {boolean}
 */
function filter(entry, words) {
  const text = `${entry.id} ${entry.firstElementChild?.textContent}`.toLowerCase();
  const missing = words.filter((word) => !text.includes(word));
  const members = entriesOf(entry).filter((member) => filter(member, missing));
  entry.hidden = missing.length > 0 && members.length === 0;
  return !entry.hidden;
}

function update() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const section of document.querySelectorAll("section")) {
    section.hidden = entriesOf(section).filter((entry) => filter(entry, words)).length === 0;
    find(`nav a[href="#${section.id}"]`).hidden = section.hidden;
  }
  find("#no-match").hidden = document.querySelector("section:not([hidden])") !== null;
}

search.addEventListener("input", update);
find("main").addEventListener("click", (event) => {
  if (search.value && /** @type {Element} */ (event.target).closest("a")) {
    search.value = "";
    update();
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.select();
  }
});

search.value = new URLSearchParams(location.search).get("q") ?? "";
if (search.value) update();
