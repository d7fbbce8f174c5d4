"use strict";
// The report reads without this. It adds sorting, filtering, and the players of games.

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function sortable(table) {
  const body = table.tBodies[0], rows = [...body.rows], headings = [...table.tHead.rows[0].cells];
  const order = new Intl.Collator("en", { numeric: true });
  headings.forEach((heading, column) => {
    const label = heading.textContent;
    heading.textContent = "";
    add(heading, "button", { textContent: label });
    heading.onclick = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const entries = rows.map((row, place) => {
        const text = row.cells[column].textContent;
        return { row, text, number: column ? parseFloat(text.replaceAll(",", "")) : place };
      });
      // Empty cells go last either way.
      entries.sort((a, b) => !a.text - !b.text
        || sign * (isNaN(a.number - b.number) ? order.compare(a.text, b.text) : a.number - b.number));
      body.replaceChildren();
      body.append(...entries.map(entry => entry.row));
    };
  });

  const form = document.getElementById("filter"), [words, flagged] = form.querySelectorAll("input");
  form.hidden = false;
  form.oninput = () => {
    const wanted = words.value.trim().toLowerCase();
    for (const row of rows) {
      row.hidden = !row.textContent.toLowerCase().includes(wanted)
        || (flagged.checked && !row.cells[1].textContent);
    }
  };
}

function player(box, reel, sheet) {
  const { side, pitch } = reel, across = sheet.width / side, boards = [];
  const frames = reel.games[box.dataset.game];
  for (const [, rows] of frames) boards.push(rows.map((cells, row) => cells || boards.at(-1)[row]));
  const width = side * Math.max(1, ...boards.flat().map(cells => cells.length));
  const height = side + pitch * (Math.max(1, ...boards.map(rows => rows.length)) - 1);
  const pen = add(box, "canvas", { width, height }).getContext("2d");
  const controls = add(box, "div"), caption = add(box, "output");
  const back = add(controls, "button", { textContent: "<", ariaLabel: "Back" });
  const slider = add(controls, "input", { type: "range", max: frames.length - 1, ariaLabel: "Step" });
  const on = add(controls, "button", { textContent: ">", ariaLabel: "Forward" });

  function show(step) {
    slider.value = step;
    const [text, , marked] = frames[slider.value], rows = boards[slider.value];
    const left = (row, column) => (width - (rows[row]?.length ?? 0) * side) / 2 + column * side;
    pen.clearRect(0, 0, width, height);
    rows.forEach((cells, row) => cells.forEach((cell, column) => pen.drawImage(
      sheet, (cell % across) * side, Math.floor(cell / across) * side, side, side,
      left(row, column), row * pitch, side, side)));
    pen.lineWidth = 3;
    for (const [row, column] of marked) {
      pen.strokeRect(left(row, column) + 2, row * pitch + 2, side - 4, side - 4);
    }
    caption.value = text;
  }
  slider.oninput = () => show(slider.value);
  back.onclick = () => show(slider.valueAsNumber - 1);
  on.onclick = () => show(slider.valueAsNumber + 1);
  show(0);
}

const levels = document.getElementById("levels"), sheet = new Image();
const reel = JSON.parse(document.getElementById("reel").textContent);
if (levels) sortable(levels);
sheet.onload = () => document.querySelectorAll(".player").forEach(box => player(box, reel, sheet));
sheet.src = reel.sheet;
