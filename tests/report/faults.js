// What a reader would stumble on, in the page that is on show.
() => {
  const found = [], shown = (each) => each.checkVisibility();
  const all = (selector) => [...document.querySelectorAll(selector)].filter(shown);
  if (document.documentElement.scrollWidth > innerWidth) found.push("the page scrolls sideways");

  for (const cell of all("td, th, li, h4, figcaption")) {
    const box = cell.getBoundingClientRect(), text = document.createRange();
    text.selectNodeContents(cell);
    const ink = text.getBoundingClientRect();
    const out = Math.max(ink.right - Math.min(box.right, innerWidth), box.left - ink.left);
    if (ink.width && box.width > 1 && out > 1) found.push(`${cell.textContent} is clipped`);
  }

  const page = document.querySelector(":target")?.closest("#pages > *") ?? document.querySelector("main");
  const texts = document.createTreeWalker(page, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode()); ) {
    if (node.parentElement.closest("svg, .long") || !shown(node.parentElement)) continue;
    for (const word of node.data.matchAll(/(?<!\w)[\w.,]{2,22}%?(?!\w)/g)) {
      const letters = document.createRange();
      letters.setStart(node, word.index);
      letters.setEnd(node, word.index + word[0].length);
      if (letters.getClientRects().length > 1) found.push(`${word[0]} is split`);
    }
  }

  const words = page.innerText;
  found.push(...words.match(/[≥≤]\s[≥≤]|\b(inf|nan|None)\b(?! comes)|<\/?(span|a)\b|`/g) ?? []);
  for (const [text, share, reach] of words.matchAll(/(?<![-+\d.,])([\d.]+)%\s±([\d.]+)/g))
    if (+reach > Math.min(share, 100 - share) + 1e-9) found.push(`${text} passes its end`);

  // A chart's smallest letters are 17.5 pixels in its file.
  for (const image of all("img"))
    if (!(17.5 * image.clientWidth / image.naturalWidth >= 10)) found.push(`${image.alt} is too small`);
  for (const button of all(".player button"))
    if (Math.min(button.offsetWidth, button.offsetHeight) < 44) found.push(`${button.textContent} is too small`);
  for (const { hash } of all("a[href]"))
    if (hash !== "#top" && !document.getElementById(hash.slice(1))) found.push(`${hash} leads nowhere`);
  return found;
}
