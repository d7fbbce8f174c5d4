"use strict";
// The report reads without this. It adds sorting, filtering, and the players of games.

const STEP_MILLISECONDS = 900;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function sortable(table) {
  const body = table.tBodies[0], rows = [...body.rows], headings = [...table.tHead.rows[0].cells];
  const form = document.getElementById("filter"), [words, flagged] = form.querySelectorAll("input");
  const order = new Intl.Collator("en", { numeric: true });
  const searched = [0, 1, headings.findIndex(heading => heading.textContent === "Bottleneck")];
  // A goal's name counts, but not the figure after it.
  const texts = new Map(rows.map(row => [row, searched.map(
    (column, place) => (row.cells[column]?.textContent ?? "").split(place > 1 ? "," : "\n")[0]
  ).join("\n").toLowerCase()]));
  let state = { column: 0, sign: 0, words: "", flagged: false }, shown = rows;
  try {
    Object.assign(state, JSON.parse(sessionStorage.getItem(location.pathname)));
  } catch {
    // Some browsers give a file no storage.
  }

  function sort() {
    const { column, sign } = state;
    headings.forEach((heading, place) => {
      heading.ariaSort = place === column && sign ? (sign > 0 ? "ascending" : "descending") : null;
    });
    const entries = rows.map((row, place) => {
      const text = row.cells[column].textContent, digits = text.replace(/[,≥≤\s]/g, "");
      return { row, text, number: column ? parseFloat(digits.replace(/^atleast.*/, "1e300")) : place };
    });
    // Empty cells go last either way.
    entries.sort((a, b) => !a.text - !b.text
      || sign * (isNaN(a.number - b.number) ? order.compare(a.text, b.text) : a.number - b.number));
    body.replaceChildren();
    body.append(...entries.map(entry => entry.row));
  }

  function filter() {
    const wanted = state.words.trim().toLowerCase();
    for (const row of rows) {
      row.hidden = !texts.get(row).includes(wanted) || (state.flagged && !row.cells[1].textContent);
    }
    shown = [...body.rows].filter(row => !row.hidden);
    form.querySelector("output").value = shown.length === rows.length ? ""
      : shown.length ? `${shown.length} of ${rows.length} levels` : "No level matches.";
    try {
      sessionStorage.setItem(location.pathname, JSON.stringify(state));
    } catch {
      // As above.
    }
    link();
  }

  // Previous and Next follow the table as it stands.
  function link() {
    const page = document.querySelector(":target")?.closest(".page");
    const names = shown.map(row => row.querySelector("a").getAttribute("href"));
    const place = page ? names.indexOf(`#${page.id}`) : -1;
    for (const [rel, text, step] of place < 0 ? [] : [["prev", "Previous", -1], ["next", "Next", 1]]) {
      const nav = page.querySelector("nav");
      const button = nav.querySelector(`[rel=${rel}]`) ?? add(nav, "a", { rel, textContent: text });
      button.hidden = !names[place + step];
      button.setAttribute("href", names[place + step] ?? "#overview");
    }
  }

  // Rows that are out of sight have no true height, so the browser cannot find its way back.
  let opened = null;
  body.onclick = ({ target }) => {
    const row = target.closest("a")?.closest("tr");
    if (row) opened = { row, top: row.getBoundingClientRect().top };
  };
  addEventListener("hashchange", () => {
    if (!opened || !table.offsetParent) return;
    const { row, top } = opened;
    const settle = frames => {
      scrollBy(0, row.getBoundingClientRect().top - top);
      if (frames) requestAnimationFrame(() => settle(frames - 1));
    };
    opened = null;
    settle(5);
  });

  headings.forEach((heading, column) => {
    const label = heading.textContent;
    heading.textContent = "";
    add(heading, "button", { textContent: label });
    heading.onclick = () => {
      state = { ...state, column, sign: state.column === column && state.sign > 0 ? -1 : 1 };
      sort();
      filter();
      if (form.getBoundingClientRect().top < 0) form.scrollIntoView();
    };
  });
  form.oninput = () => {
    state = { ...state, words: words.value, flagged: flagged.checked };
    filter();
  };
  [form.hidden, words.value, flagged.checked] = [false, state.words, state.flagged];
  if (state.sign) sort();
  filter();
  for (const event of ["hashchange", "load"]) addEventListener(event, link);
}

function player(box, reel) {
  const { cells, frames, size: [height, width], axes } = reel.games[box.dataset.game], boards = [];
  for (const [, rows] of frames) boards.push(rows.map((text, row) => text === 0 ? boards.at(-1)[row] : text));
  const picture = add(box, "span");
  const slider = add(box, "input", { type: "range", max: frames.length - 1, ariaLabel: "Step" });
  const controls = add(box, "div"), caption = add(box, "output");
  const [play, back, on, skip] = ["Play", "Back", "Forward", "Next move"].map(
    textContent => add(controls, "button", { textContent }));
  const moveAt = step => frames[step][0].match(/^Move \d+/)?.[0];
  let timer = null;

  // Only numbers of ours go into this markup.
  function show(step) {
    slider.value = step;
    const [text, , marked, moved] = frames[slider.value], rows = boards[slider.value];
    const at = (row, column) => [column + (rows[row]?.startsWith(" ") ? .5 : 0), row * reel.pitch];
    const layers = new Map();
    rows.forEach((letters, row) => [...letters.replace(" ", "")].forEach((letter, column) => {
      for (const [depth, marker] of cells[letter.codePointAt() - reel.first]) {
        if (!layers.has(marker)) layers.set(marker, { depth, marker, places: [] });
        layers.get(marker).places.push(at(row, column));
      }
    }));
    const line = (kind, places) => `<polyline class="${kind}" points="${places.join(" ")}"/>`;
    const parts = [...layers.values()].sort((a, b) => a.depth - b.depth)
      .map(layer => line(`m${layer.marker}`, layer.places));
    if (marked.length) parts.push(line("mark", marked.map(cell => at(...cell))));
    if (moved.length) {
      const [xs, ys] = [0, 1].map(axis => moved.map(cell => at(...cell)[axis]));
      const [x, y] = [Math.min(...xs), Math.min(...ys)];
      parts.push(`<rect class="move" x="${x}" y="${y}" rx=".5" width="${Math.max(...xs) - x + 1}"
        height="${Math.max(...ys) - y + 1}"/>`);
    }
    picture.innerHTML = `<svg class="board" viewBox="-.6 -.5 ${width + .7} ${(height - 1) * reel.pitch + 1.6}">
      <use class="axes" href="#b${axes}"/>${parts.join("")}</svg>`;
    caption.value = text;
  }

  function pause() {
    clearInterval(timer);
    [timer, play.textContent] = [null, "Play"];
  }

  function go(step) {
    pause();
    show(step);
  }

  play.onclick = () => {
    if (timer) return pause();
    if (slider.value === slider.max) show(0);
    play.textContent = "Pause";
    timer = setInterval(() => {
      show(slider.valueAsNumber + 1);
      if (slider.value === slider.max || !box.offsetParent) pause();
    }, STEP_MILLISECONDS);
  };
  slider.oninput = () => go(slider.value);
  back.onclick = () => go(slider.valueAsNumber - 1);
  on.onclick = () => go(slider.valueAsNumber + 1);
  skip.onclick = () => {
    const now = slider.valueAsNumber;
    const next = frames.findIndex((_, step) => step > now && moveAt(step) !== moveAt(now));
    go(next < 0 ? frames.length : next);
  };
  show(0);
}

// A line of a command would otherwise break at any dash. Only those on show are worth the work.
function keepWordsWhole() {
  const page = document.querySelector(":target")?.closest("#pages > *") ?? document.querySelector("main");
  for (const box of page.querySelectorAll("pre")) {
    if (box.children.length || !box.textContent.startsWith("simtiles ")) continue;
    const words = box.textContent.split(" ");
    box.replaceChildren();
    words.forEach((textContent, place) => {
      if (place) box.append(" ");
      add(box, "span", { textContent });
    });
  }
}

for (const event of ["hashchange", "load"]) addEventListener(event, keepWordsWhole);
const levels = document.getElementById("levels");
const reel = JSON.parse(document.getElementById("reel").textContent);
if (levels) sortable(levels);
document.querySelectorAll(".player").forEach(box => player(box, reel));
