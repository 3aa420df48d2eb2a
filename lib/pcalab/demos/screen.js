// JupyterLab would take a menu's arrow keys and letters as commands to move or delete cells.
function leaveKeysToMenus({ target }) {
  if (target.matches(".pcalab select")) target.dataset.lmSuppressShortcuts = "true";
}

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
  document.addEventListener("focusin", leaveKeysToMenus);
}

export default { render };
