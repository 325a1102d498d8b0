const cases = [...document.querySelectorAll(".case")];
const search = document.getElementById("search");
const state = document.getElementById("state");
const showAll = document.getElementById("show-all");
let limit = 25;

// As the graders compare text: without case, accents or invisible characters, and with plain dashes and quotes.
function fold(text) {
  const plain = text.toLowerCase().normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "");
  return plain.replace(/\p{Pd}/gu, "-").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

// Shows the line that holds most of the words, around the first of them.
function showMatch(row, words) {
  const lines = row.dataset.lines.split("\n");
  const hits = lines.map((line) => words.filter((word) => fold(line).includes(word)));
  const best = hits.reduce((most, found, at) => (found.length > hits[most].length ? at : most), 0);
  const start = Math.max(fold(lines[best]).indexOf(hits[best][0] ?? "") - 80, 0);
  const end = start + 200;
  const text = (start ? "…" : "") + lines[best].slice(start, end) + (end < lines[best].length ? "…" : "");
  row.querySelector(".said").textContent = best ? `${lines[0].slice(0, 100)} ${text}` : text;
}

function filter() {
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  const judge = state.value.startsWith("objected:") ? [fold(`${state.selectedOptions[0].text}:`)] : [];
  let matches = 0;
  for (const row of cases) {
    const { state: result, change, objected, labels, lines } = row.dataset;
    const inState = !state.value || [result, change, ...objected.split(" ")].includes(state.value);
    const holds = (word) => (row.folded ??= fold(`${labels}\n${lines}`)).includes(word);
    row.hidden = !inState || !words.every(holds) || ++matches > limit;
    if (!row.hidden) showMatch(row, [...words, ...judge]);
  }
  document.body.classList.toggle("searching", words.length + judge.length > 0);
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

// The address follows the open case, without a jump or a new entry in the history.
function toggled(row) {
  const hash = `#${encodeURIComponent(row.id)}`;
  if (row.open && row.dataset.packed) unpack(row);
  if (row.open) history.replaceState(null, "", hash);
  else if (location.hash === hash) history.replaceState(null, "", location.href.split("#")[0]);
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
document.addEventListener("toggle", ({ target }) => target.matches(".case") && toggled(target), true);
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
