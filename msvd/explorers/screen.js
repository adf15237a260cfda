// The browser's side of msvd.explorers.screen.Screen.

function add(parent, tag, className) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

function render({ model, el }) {
  el.classList.add("msvd-screen", "mathjax_ignore");
  add(el, "div", "msvd-stopped").textContent =
    "The kernel has stopped. For the controls, run this cell and those above it.";
  const words = add(el, "div", "msvd-words");
  const heading = add(words, "div", "msvd-heading");
  const caption = add(words, "div", "msvd-caption");
  const panels = add(el, "div", "msvd-panels");
  add(panels, "div", "msvd-busy").textContent = "Working\u2026";
  words.setAttribute("aria-live", "polite");

  const images = model.get("panels").map((_, panel) => {
    const image = add(panels, "img", "");
    image.draggable = false;
    image.onclick = (event) => {
      const box = image.getBoundingClientRect();
      const across = (event.clientX - box.left) / box.width;
      model.send({ panel, across, down: (event.clientY - box.top) / box.height });
    };
    return image;
  });
  panels.style.setProperty("--columns", images.length % 2 ? images.length : 2);

  function showWords() {
    // The words keep the room that they have once taken, so that the pictures do not jump.
    words.style.minHeight = `${words.getBoundingClientRect().height}px`;
    heading.textContent = model.get("heading");
    caption.textContent = model.get("caption");
  }

  function showPanels() {
    model.get("panels").forEach(({ png, title, clickable }, i) => {
      URL.revokeObjectURL(images[i].src);
      images[i].src = URL.createObjectURL(new Blob([png], { type: "image/png" }));
      images[i].alt = title;
      images[i].style.cursor = clickable ? "crosshair" : "";
    });
  }

  function showBusy() {
    el.setAttribute("aria-busy", model.get("busy"));
  }

  const shows = { heading: showWords, caption: showWords, panels: showPanels, busy: showBusy };
  for (const [trait, show] of Object.entries(shows)) {
    model.on(`change:${trait}`, show);
    show();
  }
  return () => images.forEach((image) => URL.revokeObjectURL(image.src));
}

export default { render };
