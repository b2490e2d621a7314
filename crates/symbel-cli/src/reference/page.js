const search = document.querySelector("input");
const entriesOf = (parent) => [...parent.querySelectorAll(":scope > article")];

// An entry shows if it has every word, or if something above or below it does.
function filter(entry, words) {
  const text = `${entry.id} ${entry.firstElementChild.textContent}`.toLowerCase();
  const missing = words.filter((word) => !text.includes(word));
  const members = entriesOf(entry).filter((member) => filter(member, missing));
  entry.hidden = missing.length > 0 && members.length === 0;
  return !entry.hidden;
}

function update() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const section of document.querySelectorAll("section")) {
    section.hidden = entriesOf(section).filter((entry) => filter(entry, words)).length === 0;
    document.querySelector(`nav a[href="#${section.id}"]`).hidden = section.hidden;
  }
  document.getElementById("no-match").hidden = document.querySelector("section:not([hidden])") !== null;
}

search.addEventListener("input", update);
document.querySelector("main").addEventListener("click", (event) => {
  if (search.value && event.target.closest("a")) {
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
