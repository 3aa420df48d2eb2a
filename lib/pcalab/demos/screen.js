function render({ model, el }) {
  const backdrop = el.appendChild(new Image());
  const frame = el.appendChild(document.createElement("div"));
  backdrop.alt = "The demo's figure. Its numbers follow.";
  el.classList.add("screen");
  const load = () => { backdrop.src = model.get("backdrop"); };
  const show = () => { frame.innerHTML = model.get("frame"); };
  model.on("change:backdrop", load);
  model.on("change:frame", show);
  load();
  show();
}

export default { render };
