// JupyterLab would take a menu's arrow keys and letters as commands to move or delete cells.
function leaveKeysToMenus({ target }) {
  if (target.matches(".pcalab select")) target.dataset.lmSuppressShortcuts = "true";
}

// Jupyter's server holds a short message until its last is acknowledged (Nagle's algorithm), and in
// a drag the browser's side puts that off for 40 ms. Any message out carries the acknowledgement,
// so an empty one is sent when a frame is later than the quickest so far.
async function hurryFrames(model) {
  let moves = 0, asked = -Infinity, shown = -Infinity, quickest = 40, timer;
  function expectFrame() {
    asked = performance.now();
    if (asked - shown < 50) timer = setTimeout(() => model.send({}), quickest + 2);
  }
  model.on("change:frame", () => {
    clearTimeout(timer);
    shown = performance.now();
    quickest = Math.min(quickest, shown - asked);
    moves = moves > 1 ? 1 : 0;  // the moves made meanwhile go to the kernel as one
    if (moves) expectFrame();
  });
  for (const id of model.get("controls")) {
    const control = await model.widget_manager.get_model(id);
    control.on("change:value change:index", () => {
      if (performance.now() - asked > 500) moves = 0;  // the last move changed nothing
      if (moves++ === 0) expectFrame();
    });
  }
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

export default { initialize: ({ model }) => { hurryFrames(model); }, render };
