// Conveniences only: every page reads without this script.

const linkedTarget = () => document.getElementById(decodeURIComponent(location.hash.slice(1)));

function revealTarget() {
  const target = linkedTarget();
  let fold = target?.closest("details");
  if (!fold) return;
  for (; fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target.scrollIntoView();
}

function addCopyButton(display) {
  const label = "Copy LaTeX";
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    className: "copy-tex",
    textContent: label,
  });
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(display.dataset.tex);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 1500);
    } catch {
      prompt(label, display.dataset.tex); // plain HTTP has no clipboard
    }
  });
  display.append(button);
}

function unfoldForPrinting() {
  const closed = document.querySelectorAll(".bd-article details:not([open])");
  closed.forEach((fold) => (fold.open = true));
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)), {
    once: true,
  });
}

// A keyboard can scroll only what it can focus.
function makeScrollersFocusable() {
  const scrollers = [...document.querySelectorAll(".chain, .text_html")];
  const overflowing = scrollers.filter((box) => box.scrollWidth > box.clientWidth);
  overflowing.forEach((box) => (box.tabIndex = 0));
}

// Fonts and figures that arrive late push a linked equation off the screen.
function holdTargetWhileLoading() {
  const target = linkedTarget();
  if (!target || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  const observer = new ResizeObserver(() => target.scrollIntoView());
  observer.observe(document.body);
  for (const event of ["wheel", "pointerdown", "keydown", "hashchange"]) {
    addEventListener(event, () => observer.disconnect(), { once: true, passive: true });
  }
  addEventListener("load", () =>
    document.fonts.ready.then(() => setTimeout(() => observer.disconnect(), 500)),
  );
}

// The theme leaves the sidebar's toggles without a name.
function nameToggle(toggle) {
  const entry = toggle.closest("li").querySelector("a, .caption");
  toggle.setAttribute("aria-label", `Pages under ${entry.textContent.trim()}`);
}

document.querySelectorAll(".bd-links summary:not(:has(.caption))").forEach(nameToggle);
document.querySelectorAll(".display").forEach(addCopyButton);
revealTarget();
holdTargetWhileLoading();
addEventListener("hashchange", revealTarget);
addEventListener("beforeprint", unfoldForPrinting);
addEventListener("load", makeScrollersFocusable);

// The label that myst-nb gives a folded cell would hide its visible words from a screen reader.
for (const summary of document.querySelectorAll(".cell summary[aria-label]")) {
  summary.removeAttribute("aria-label");
}
