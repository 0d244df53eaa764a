// Marks, in the table of contents, the part that is being read.
/** @type {HTMLAnchorElement[]} */
const links = [...document.querySelectorAll("nav a")];

/** @returns {void} */
function follow() {
  const atEnd = innerHeight + scrollY >= document.documentElement.scrollHeight - 2;
  const reached = links.filter(
    (link) => atEnd || document.querySelector(link.hash).getBoundingClientRect().top < innerHeight / 4,
  );
  const current = scrollY > 0 ? (reached.at(-1) ?? links[0]) : links[0];
  for (const link of links) link.setAttribute("aria-current", String(link === current));
}

addEventListener("scroll", follow, { passive: true });
follow();
