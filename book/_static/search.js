// Puts equations, exercises and headings ahead of Sphinx's full-text results, which ignore
// numbers. BOOK_PLACES is written by _ext/search.py.

const NUMBERED = /^(?:prml\s*)?(?:(ex)[a-z.]*|eq[a-z.]*)?\s*\(?((?:\d+|[a-e])\.\d+)\)?$/;
const KIND_NAMES = { equation: "Equation", exercise: "Exercise", slip: "Correction" };

function placeResult(place, score) {
  const { docnames, titles } = Search._index;
  const name = place.kind ? `${KIND_NAMES[place.kind]} ${place.number}`.trim() + ": " : "";
  const pageTitle = titles[docnames.indexOf(place.page)].replace(/<[^>]*>/g, "");
  const context = place.anchor ? pageTitle : null;
  const anchor = place.anchor ? `#${place.anchor}` : "";
  return [place.page, name + place.title, anchor, context, score, "", "title"];
}

function byNumber(query) {
  const [, exercise, number] = query.match(NUMBERED) ?? [];
  const wanted = exercise ? "exercise" : "equation";
  return BOOK_PLACES.filter((place) => place.number.toLowerCase() === number).map((place) =>
    placeResult(place, place.kind === wanted ? 1000 : 900),
  );
}

function byTitle(query) {
  const stemmer = new Stemmer();
  const stems = (text) => splitQuery(text.toLowerCase()).map((word) => stemmer.stemWord(word));
  const wanted = stems(query);
  const { alltitles, docnames } = Search._index;
  const headings = Object.entries(alltitles).flatMap(([title, found]) =>
    found.map(([file, anchor]) => ({ title, page: docnames[file], anchor })),
  );
  const titled = BOOK_PLACES.filter((place) => place.kind !== "equation");
  return [...headings, ...titled].flatMap((place) => {
    const words = stems(place.title);
    if (!wanted.length || !wanted.every((word) => words.includes(word))) return [];
    // A page's title before a heading before an exercise or slip; then the closest title.
    const rank = place.kind ? 200 : place.anchor ? 300 : 400;
    return [placeResult(place, rank + (99 * wanted.length) / words.length)];
  });
}

const searchFullText = Search._performSearch;
Search._performSearch = (query, ...terms) => {
  const typed = query.toLowerCase().trim();
  const best = [...byNumber(typed), ...byTitle(typed)].sort((a, b) => a[4] - b[4]);
  const address = ([page, , anchor]) => page + anchor;
  const shown = new Set(best.map(address));
  const rest = NUMBERED.test(typed) && best.length ? [] : searchFullText(query, ...terms);
  return [...rest.filter((result) => !shown.has(address(result))), ...best]; // last shows first
};

// Summaries are fetched, which file:// forbids.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;
