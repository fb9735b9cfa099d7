// Conveniences only: every page reads without this script.

function revealTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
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

// The theme leaves the sidebar's toggles without a name.
function nameToggle(toggle) {
  const entry = toggle.closest("li").querySelector("a, .caption");
  toggle.setAttribute("aria-label", `Pages under ${entry.textContent.trim()}`);
}

document.querySelectorAll(".bd-links summary:not(:has(.caption))").forEach(nameToggle);
document.querySelectorAll(".display").forEach(addCopyButton);
revealTarget();
addEventListener("hashchange", revealTarget);
addEventListener("beforeprint", unfoldForPrinting);
addEventListener("load", makeScrollersFocusable);
