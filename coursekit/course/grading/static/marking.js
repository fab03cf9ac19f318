// Marking one written question. A student's text only ever reaches the page as textContent.

import { Outbox } from "./outbox.js";

const $ = (id) => document.getElementById(id);
const { exercise, question } = $("table").dataset;
const path = `answers/${encodeURIComponent(exercise)}/${encodeURIComponent(question)}`;
const address = new URL(path, document.baseURI).href;
const TYPING_PAUSE = 700; // milliseconds
const REFRESH = 5000;

let rubric = [];
let answers = [];
let current; // the answer on show
let comments = []; // in the order in which they were first used, so that their keys stay put
let changes = 0;
const undoing = [];
const theirs = new Map(); // how an answer stands in the gradebook, while ours waits

const outbox = new Outbox(address, {
  saved(file, revision) {
    changes += 1;
    const answer = find(file);
    if (answer) answer.revision = revision;
  },
  refused: (mark) => (mark.isConflict ? load() : undefined),
  status: showStatus,
});

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const find = (file) => answers.find((answer) => answer.file === file);
const decided = ({ ticked, typed, comment }) => ({ ticked, typed, comment });
const worth = (lines) => +lines.reduce((sum, line) => sum + line.points, 0).toFixed(2);
const isWaiting = (answer) => answer.text && earned(answer) === null;
const label = (answer) =>
  $("hide").checked ? `Answer ${answers.indexOf(answer) + 1}` : answer.names.join(", ");

function earned({ typed, ticked }) {
  const number = parseFloat(typed.replace(",", "."));
  if (!Number.isNaN(number)) return number;
  return ticked && worth(rubric.filter((line) => ticked.includes(line.name)));
}

async function load() {
  const before = changes;
  const response = await fetch(address);
  const loaded = await response.json();
  if (!response.ok) throw new Error(loaded.error);
  if (before !== changes) return load(); // this reply may be older than a mark just made
  for (const answer of loaded.answers) {
    theirs.set(answer.file, { ...answer });
    const waiting = outbox.waiting.get(answer.file);
    if (waiting) Object.assign(answer, decided(waiting));
  }
  const file = current?.file ?? +location.hash.slice(1);
  if (JSON.stringify([rubric, answers]) === JSON.stringify([loaded.rubric, loaded.answers])) return;
  const isNewRubric = JSON.stringify(rubric) !== JSON.stringify(loaded.rubric);
  ({ rubric, answers } = loaded);
  if (isNewRubric) drawRubric();
  drawList();
  go(find(file) ?? answers.find(isWaiting) ?? answers[0]);
}

function drawRubric() {
  const rows = rubric.map((line, place) => {
    const box = element("input", { type: "checkbox", onchange: () => toggle(line) });
    const key = place < 9 ? element("kbd", {}, `${place + 1}`) : "";
    const points = element("input", {
      className: "worth",
      value: line.points,
      ariaLabel: `Worth of line ${place + 1}`,
      title: `Its worth, for everyone. The master says ${line.was}.`,
      onchange: () => setWorth(line, points),
    });
    return element("li", {}, element("label", {}, key, box, element("span", {}, line.text)), points);
  });
  $("rubric").replaceChildren(...rows);
}

function drawList() {
  const rows = answers.map((answer) =>
    element(
      "li",
      { onclick: () => go(find(answer.file)) },
      element("span", {}, label(answer)),
      element("b", {}, `${earned(answer) ?? (answer.text ? "" : "blank")}`),
    ),
  );
  $("list").replaceChildren(...rows);
}

function drawComments() {
  const typed = document.activeElement === $("comment") ? $("comment").value.toLowerCase() : "";
  const rows = comments.map((text, place) =>
    element(
      "li",
      {
        hidden: !text.toLowerCase().includes(typed),
        onmousedown: (event) => {
          event.preventDefault();
          reuse(text, Boolean(typed));
        },
      },
      place < 9 ? element("kbd", {}, `Shift ${place + 1}`) : "",
      " ",
      element("span", {}, text),
    ),
  );
  $("comments").replaceChildren(...rows);
}

function go(answer) {
  if (!answer) return;
  const isAnother = answer.file !== current?.file;
  current = answer;
  if (isAnother) {
    document.activeElement.blur();
    outbox.sendAfter(0);
    const used = [...answers].sort((a, b) => a.revision - b.revision).flatMap((one) => one.comment.split("\n"));
    comments = [...new Set([...comments, ...used.map((text) => text.trim())])].filter(Boolean);
    history.replaceState(null, "", `${location.pathname}#${answer.file}`);
    scrollTo(0, 0);
  }
  $("who").textContent = label(answer);
  $("who").href = `student?${new URLSearchParams({ exercise, student: answer.student })}`;
  $("whole").href = `notebook/${answer.file}`;
  $("text").textContent = answer.text;
  $("elsewhere").hidden = !answer.elsewhere;
  $("elsewhere").lastChild.textContent = answer.elsewhere;
  const { earlier } = answer;
  $("remark").textContent = [
    answer.isMisplaced && "The place for the answer is empty. This was written elsewhere.",
    earlier && `This replaces an answer that had ${earlier.mark || "no mark"}. ${earlier.comment}`,
    answer.remark,
  ]
    .filter(Boolean)
    .join(" ");
  $("remark").hidden = !$("remark").textContent;
  $("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = $("list").children[answers.indexOf(answer)];
  row.ariaCurrent = "true";
  $("list").scrollTop += row.getBoundingClientRect().top - $("list").getBoundingClientRect().top - 200;
  showMark();
}

function showMark() {
  const mark = earned(current);
  $("total").textContent = `${mark ?? "–"} of ${worth(rubric)}`;
  $("rubric").querySelectorAll("[type=checkbox]").forEach((box, place) => {
    box.checked = current.ticked?.includes(rubric[place].name) ?? false;
  });
  for (const name of ["typed", "comment"]) {
    const isBeingTyped = document.activeElement === $(name) && $(name).value.trim() === current[name];
    if (!isBeingTyped && $(name).value !== current[name]) $(name).value = current[name];
  }
  const row = $("list").children[answers.indexOf(current)];
  row.lastChild.textContent = mark ?? (current.text ? "" : "blank");
  const written = answers.filter((answer) => answer.text).length;
  const left = answers.filter(isWaiting).length;
  Object.assign($("progress"), { max: written || 1, value: written - left });
  $("count").textContent = `${written - left} of ${written} marked`;
  if (left) $("done").hidden = true;
  drawComments();
  showStatus();
}

function showStatus() {
  const waiting = [...outbox.waiting.values()];
  const refused = waiting.find((mark) => mark.refusal);
  $("saving").textContent = !waiting.length
    ? "All saved"
    : outbox.isCutOff
      ? `${waiting.length} not saved yet, and kept here. Start \`coursekit mark\` again.`
      : refused
        ? "Not saved"
        : "Saving…";
  $("saving").classList.toggle("behind", Boolean(waiting.length && (outbox.isCutOff || refused)));
  $("problem").hidden = !refused;
  if (!refused) return;
  const [answer, other] = [find(refused.file), theirs.get(refused.file)];
  const describe = (one) => `${earned(one) ?? "no mark"}${one.comment && `, “${one.comment}”`}`;
  const both = other ? ` The gradebook has ${describe(other)}; you gave ${describe(refused)}.` : "";
  $("problem").firstChild.textContent = `${answer ? label(answer) : ""}: ${refused.refusal}${both}`;
  $("keep-mine").hidden = !refused.isConflict || !answer;
  $("keep-theirs").onclick = () => {
    outbox.drop(refused.file);
    load();
  };
  $("keep-mine").onclick = () => {
    outbox.drop(refused.file);
    outbox.put({ ...refused, revision: other.revision });
  };
}

function change(parts, delay = 0) {
  const last = undoing.at(-1);
  const isSameTyping = delay && last?.isTyping && last.file === current.file;
  if (!isSameTyping) undoing.push({ file: current.file, was: decided(current), isTyping: delay > 0 });
  save(parts, delay);
}

function save(parts, delay) {
  changes += 1;
  Object.assign(current, parts);
  outbox.put(current, delay);
  showMark();
}

function tick(lines) {
  change({ ticked: lines.map((line) => line.name), typed: "" });
}

function toggle(line) {
  const isTicked = (one) => (current.ticked ?? []).includes(one.name);
  tick(rubric.filter((one) => isTicked(one) !== (one.name === line.name)));
}

// A comment is added to those that the answer has, or taken off if it has it already.
function reuse(text, replacesTyping) {
  const lines = replacesTyping ? [] : current.comment.split("\n").filter(Boolean);
  const others = lines.filter((line) => line !== text);
  $("comment").blur();
  change({ comment: (others.length < lines.length ? others : [...lines, text]).join("\n") });
}

async function setWorth(line, input) {
  try {
    const body = JSON.stringify({ line: line.name, worth: input.value });
    const response = await fetch(address, { method: "POST", body });
    if (!response.ok) throw new Error((await response.json()).error);
    await load();
  } catch (error) {
    input.value = line.points;
    $("saving").textContent = `The worth was not changed. ${error.message}`;
    $("saving").classList.add("behind");
  }
}

function step(by) {
  go(answers[answers.indexOf(current) + by]);
}

function next() {
  const place = answers.indexOf(current) + 1;
  const following = [...answers.slice(place), ...answers.slice(0, place)].find(isWaiting);
  document.activeElement.blur();
  $("done").hidden = Boolean(following);
  go(following);
}

function undo() {
  const last = undoing.pop();
  if (!last || !find(last.file)) return;
  go(find(last.file));
  save(last.was);
}

function hideNames() {
  localStorage.setItem("hide names", $("hide").checked ? "yes" : "");
  drawList();
  go(current);
}

const KEYS = {
  enter: next,
  arrowright: () => step(1),
  arrowleft: () => step(-1),
  j: () => step(1),
  k: () => step(-1),
  a: () => tick(rubric),
  c: () => $("comment").focus(),
  m: () => $("typed").select(),
  u: undo,
  h: () => $("hide").click(),
};

function onKey(event) {
  const { target, key, code, shiftKey } = event;
  if (!current || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  let action = KEYS[key.toLowerCase()];
  const digit = code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
  if (target.matches("textarea, input:not([type=checkbox])")) {
    const match = $("comments").querySelector("li:not([hidden]) span");
    const isWorth = target.matches(".worth");
    action = undefined;
    if (key === "Escape" || (key === "Enter" && isWorth)) action = () => target.blur();
    else if (key === "Enter" && !shiftKey) action = next;
    else if (key === "Tab" && target === $("comment") && target.value && match) {
      action = () => reuse(match.textContent, true);
    }
  } else if (key === "Enter" && target.matches("a, button, summary")) action = undefined;
  else if (digit === "0") action = () => tick([]);
  else if (digit && shiftKey) action = comments[digit - 1] && (() => reuse(comments[digit - 1]));
  else if (digit) action = rubric[digit - 1] && (() => toggle(rubric[digit - 1]));
  if (action) {
    event.preventDefault();
    action();
  }
}

document.addEventListener("keydown", onKey);
// After a click, Enter should go on to the next answer, and not press the same thing again.
document.addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
$("hide").checked = Boolean(localStorage.getItem("hide names"));
$("hide").onchange = hideNames;
$("all").onclick = () => tick(rubric);
$("none").onclick = () => tick([]);
$("next").onclick = next;
$("undo").onclick = undo;
$("comment").oninput = () => change({ comment: $("comment").value }, TYPING_PAUSE);
$("comment").onblur = drawComments;
$("typed").oninput = () => change({ typed: $("typed").value.trim() }, TYPING_PAUSE);
addEventListener("beforeunload", (event) => outbox.waiting.size && event.preventDefault());

const refresh = () => document.hidden || load().catch(() => {});
addEventListener("focus", refresh);
setInterval(refresh, REFRESH);
await load();
showStatus();
outbox.send();
