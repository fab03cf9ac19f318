// Which sections answer a query, and which passage of each. search.py puts MiniSearch, the
// stemmer, SECTIONS and GLOSSARY above this.

// Teaching comes first, and the bibliography last.
const WEIGHTS = {chapter: 1, glossary: 0.3, appendix: 0.4, library: 0.35, aside: 0.35, exercise: 0.15, references: 0.03};
const SMALL_WORDS = new Set(("a an and are as at be between by can ck do does dx for from how i in is it my of on " +
  "or should that the to use versus vs what when which why with").split(" "));
const WORD = /[\p{L}\p{N}_]+(?:['’]s\b)?\+?/gu;

// Letter case, accents, endings and British or American spelling make no difference.
const stems = new Map();
function stem(word) {
  if (!stems.has(word)) {
    const plain = word.normalize("NFKD").replace(/\p{M}|['’]s$/gu, "").toLowerCase();
    const spelled = plain.replace(/(?<=\w{3}[iy])s(?=(e[sd]?|ing|ation)$)/, "z");
    stems.set(word, SMALL_WORDS.has(plain) ? "" : plain.includes("_") ? plain : stemmer(spelled));
  }
  return stems.get(word);
}
const termsOf = (text) => (text.match(WORD) ?? []).map(stem).filter(Boolean);
const phrase = (terms) => ` ${terms.join(" ")} `;
const lengthOf = (wording) => wording.trim().split(" ").length;

// `log_loss` is also found as "log loss".
const parted = (text) => text.match(/\b[a-z]+(?:_\w+)+/gi)?.join(" ").replaceAll("_", " ") ?? "";
const textOf = (passages) => passages.map((passage) => passage.text).join(" ");
const index = new MiniSearch({
  fields: ["heading", "defines", "prose", "code"],
  tokenize: (text) => termsOf(`${text} ${parted(text)}`),
  searchOptions: {
    tokenize: (text) => text.trim().split(" "),
    combineWith: "AND",
    boost: {heading: 2, defines: 2, code: 0.3},
    bm25: {k: 1.2, b: 0.4, d: 0.5}, // A long section is not much the worse for its length.
  },
});
index.addAll(SECTIONS.map(({heading, passages}, id) => ({
  id,
  heading,
  defines: passages.flatMap((passage) => passage.defines ?? []).join(" "),
  prose: textOf(passages.filter((passage) => !passage.isCode)),
  code: textOf(passages.filter((passage) => passage.isCode)),
})));

// The course's words, unstemmed, in which to find one that is unfinished or misspelt.
const vocabulary = new MiniSearch({fields: ["id"], tokenize: (word) => [word]});
vocabulary.addAll([...stems.keys()].filter(stem).map((id) => ({id})));
function corrected(word) {
  if (!stem(word) || index.search(stem(word)).length) return word;
  const longer = vocabulary.search(word, {prefix: true}).sort((a, b) => a.id.length - b.id.length);
  return (longer[0] ?? vocabulary.search(word, {fuzzy: word.length > 5 && 0.2})[0])?.id ?? word;
}

const asPhrases = (names) => names.map((name) => phrase(termsOf(name))).filter((name) => name.trim());
const ENTRIES = GLOSSARY.map((entry) => ({...entry, names: asPhrases(entry.names)}));
const compounds = new Set(SECTIONS.flatMap(({passages}) => textOf(passages).match(/[a-z]+(?:-[a-z]+)+/g) ?? []));
const HYPHENATED = new Map([...compounds].map((word) => [stem(word.replaceAll("-", "")), word]));
HYPHENATED.delete("");

// "cutoff" also stands for "cut-off", and each name of a glossary entry for its other names.
function wordings(words) {
  const spellings = [words, words.replace(WORD, (word) => HYPHENATED.get(stem(word)) ?? word)];
  return new Set(asPhrases(spellings).flatMap((wording) => [wording, ...ENTRIES.flatMap(({names}) => {
    const used = names.filter((name) => wording.includes(name)).sort((a, b) => b.length - a.length)[0];
    return used ? names.map((name) => wording.replace(used, name)) : [];
  })]));
}

// Every section with all the words of some wording of the query, or failing that with any of them.
function hits(query) {
  const lookUp = (words, options) => [...wordings(words)].flatMap((wording) => {
    const entry = ENTRIES.find(({names}) => names.includes(wording));
    return index.search(wording, options).map((hit) => ({...hit, wording, entry}));
  });
  const mended = query.replace(WORD, corrected);
  for (const [words, combineWith] of [[query, "AND"], [mended, "AND"], [mended, "OR"]]) {
    const found = lookUp(words, {combineWith});
    if (found.length) return found;
  }
  return [];
}

// How well a passage answers: it defines the term, or has the whole phrase, or most of its words.
function fit(passage, {terms, wording}) {
  passage.phrase ??= phrase(termsOf(passage.text));
  const share = terms.filter((term) => passage.phrase.includes(` ${term} `)).length / terms.length;
  const defines = asPhrases(passage.defines ?? []).includes(wording);
  return (share + passage.phrase.includes(wording) + 4 * defines) * (passage.isCode ? 0.6 : 1);
}

// The words to highlight, as the text spells them: each wording that is there whole, or else each word.
function marksIn(text, hits) {
  const words = [...text.matchAll(WORD)].filter(([word]) => stem(word));
  const runs = hits.flatMap(({wording}) => words.map((_, at) => words.slice(at, at + lengthOf(wording)))
    .filter((run) => phrase(run.map(([word]) => stem(word))) === wording)
    .map((run) => text.slice(run[0].index, run.at(-1).index + run.at(-1)[0].length)));
  const terms = hits[0].terms;
  const isHit = (word) => termsOf(`${word} ${parted(word)}`).some((term) => terms.includes(term));
  return [...new Set(runs.length ? runs : words.map(([word]) => word).filter(isHit))];
}

function scored(hit, query) {
  const section = SECTIONS[hit.id], heading = phrase(termsOf(section.heading));
  const fits = section.passages.map((passage) => fit(passage, hit)), best = Math.max(0, ...fits);
  const isTitle = heading === hit.wording;
  // One who types a name from the library wants its entry.
  const isCall = section.kind === "library" && /[_(]|\w\.\w/.test(query) && heading.endsWith(hit.wording);
  // The glossary names the chapters that teach a term, with the one that introduces it first.
  const chapters = hit.entry?.chapters ?? [];
  const taught = chapters[0] === section.file ? 4 : chapters.includes(section.file) ? 2 : 1;
  // The words of a term, scattered through a section, are not that term.
  const isScattered = hit.entry && best <= 1 && lengthOf(hit.wording) > 1 && !heading.includes(hit.wording);
  // MiniSearch's score grows with the square of the number of words, which would favour long synonyms.
  const relevance = hit.score / lengthOf(hit.wording) ** 2;
  const closeness = 1 + best + heading.includes(hit.wording) + 4 * isTitle;
  const score = isScattered ? 0 : relevance * closeness * WEIGHTS[section.kind] * (isCall ? 20 : taught);
  const isAtTop = isCall || isTitle || best === 0 || (best <= 1 && heading.includes(hit.wording));
  return {hit, section, score, isAtTop, passage: section.passages[isAtTop ? 0 : fits.indexOf(best)]};
}

function findPassages(query, most = 12) {
  if (!termsOf(query).length) return [];
  const ranked = hits(query).map((hit) => scored(hit, query)).filter(({score}) => score).sort((a, b) => b.score - a.score);
  const firsts = ranked.filter(({section}, at) => ranked.findIndex((other) => other.section === section) === at);
  return firsts.slice(0, most).map(({section, passage, isAtTop}) => {
    const here = ranked.filter((other) => other.section === section).map(({hit}) => hit);
    const text = passage?.text ?? "", marks = marksIn(isAtTop ? `${section.heading} ${text}` : text, here);
    const url = `${section.file}?${new URLSearchParams(marks.map((mark) => ["mark", mark]))}`;
    return {...section, text, marks, url: `${url}#${isAtTop ? section.anchor : passage.anchor}`};
  });
}
