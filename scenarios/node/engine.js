// A tap-to-clear game, standing in for a studio's own engine.
// It reads a request on each line of stdin, and answers with a line for each seed.
const readline = require("node:readline");

// A linear congruential generator (Knuth's MMIX constants). Each game has its own.
function generator(seed) {
  let state = BigInt(seed);
  return (limit) => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 33n) % limit;
  };
}

// The groups of two or more. The board is a list of columns, each from the bottom up.
function groups(board) {
  const seen = new Set();
  const found = [];
  board.forEach((column, x) => column.forEach((color, y) => {
    const group = [];
    const waiting = [[x, y]];
    for (const [i, j] of waiting) {
      if (board[i]?.[j] !== color || seen.has(i * 100 + j)) continue;
      seen.add(i * 100 + j);
      group.push([i, j]);
      waiting.push([i + 1, j], [i - 1, j], [i, j + 1], [i, j - 1]);
    }
    if (group.length > 1) found.push(group);
  }));
  return found;
}

function play(rules, bot, seed) {
  const tile = generator(seed);
  const choice = generator(seed + 2 ** 31);
  const refilled = (column) => Array.from({ length: rules.size }, (_, y) => column[y] ?? tile(rules.colors));
  let board = Array.from({ length: rules.size }, () => refilled([]));
  const row = { seed, won: false, moves: 0, score: 0, big_groups: 0 };
  while (!row.won && row.moves < rules.move_limit) {
    const legal = groups(board);
    if (!legal.length) return { ...row, end: "stuck" };
    const group = bot === "greedy"
      ? legal.reduce((best, each) => (each.length > best.length ? each : best))
      : legal[choice(legal.length)];
    for (const [x, y] of group) board[x][y] = null;
    board = board.map((column) => refilled(column.filter((color) => color !== null)));
    row.moves += 1;
    row.score += group.length ** 2;
    row.big_groups += group.length >= 7;
    row.won = row.score >= rules.goal;
  }
  return row;
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { rules, bot, seeds } = JSON.parse(line);
  for (const seed of seeds) console.log(JSON.stringify(play(rules, bot, seed)));
});
