const cases = [...document.querySelectorAll(".case")];
const search = document.getElementById("search");
const state = document.getElementById("state");
const showAll = document.getElementById("show-all");
let limit = 25;

function filter() {
  const words = search.value.toLowerCase().normalize("NFKD").replace(/[\u0300-\u036f]/g, "").split(/\s+/);
  let matches = 0;
  for (const row of cases) {
    const inState = !state.value || [row.dataset.state, row.dataset.change].includes(state.value);
    row.hidden = !inState || !words.every((word) => row.dataset.search.includes(word)) || ++matches > limit;
  }
  showAll.hidden = matches <= limit;
  showAll.textContent = `Show all ${matches.toLocaleString("en")}`;
  document.getElementById("shown").value = `${matches.toLocaleString("en")} of ${cases.length.toLocaleString("en")}`;
  document.getElementById("no-match").hidden = matches > 0;
}

// The packed text is HTML that the report's templates have already escaped.
async function unpack(row) {
  const bytes = Uint8Array.from(atob(row.dataset.packed), (character) => character.charCodeAt(0));
  delete row.dataset.packed;
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  row.querySelector(".detail").innerHTML = await new Response(stream).text();
}

async function reveal(hash) {
  const row = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!row?.matches(".case")) return;
  if (row.hidden) {
    search.value = state.value = "";
    limit = Math.max(limit, cases.indexOf(row) + 1);
    filter();
  }
  if (row.dataset.packed) await unpack(row);
  row.open = true;
  row.scrollIntoView();
  row.querySelector("summary").focus({ preventScroll: true });
}

showAll.addEventListener("click", () => {
  const last = cases.findLast((row) => !row.hidden);
  limit = Infinity;
  filter();
  last.querySelector("summary").focus();
});
search.addEventListener("input", filter);
state.addEventListener("change", filter);
document.addEventListener("toggle", ({ target }) => target.open && target.dataset.packed && unpack(target), true);
// Following the same link twice changes no hash.
document.addEventListener("click", ({ target }) => target.hash && target.hash === location.hash && reveal(target.hash));
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
addEventListener("hashchange", () => reveal(location.hash));
filter();
reveal(location.hash);
