// Brings the page up to date in place, so that the focus, a selection and the place that is being read all last.

// keyed names an element among its siblings. Those with no key go by their order.
export function keyed(key, element) {
  element.dataset.key = key;
  return element;
}

function byKey(nodes) {
  const seen = new Map();
  return new Map(nodes.map((node) => {
    const name = `${node.nodeName} ${node.dataset?.key ?? ""}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return [`${seen.get(name)} ${name}`, node];
  }));
}

const isSelected = (node) => !getSelection().isCollapsed && getSelection().containsNode(node, true);

// A log line is neither changed nor taken away while someone is copying it.
const isHeld = (node) => node.classList?.contains("quoted") && isSelected(node);

// show makes an element's children like those given. An element that is there already stays, so handlers belong on an ancestor.
export function show(parent, children) {
  const old = byKey([...parent.childNodes]);
  const wanted = [...byKey(children.filter(Boolean))].map(([key, fresh]) => {
    const node = old.get(key);
    old.delete(key);
    return node ? patch(node, fresh) : fresh;
  });
  old.forEach((node) => isHeld(node) || node.remove());
  // To move an element is to lose its focus and selection, so the others go round the one that has them.
  const kept = wanted.filter((node) => node.parentNode === parent);
  const fixed = kept.find(isSelected) ?? kept.find((node) => node.contains(document.activeElement));
  const place = new Map([...parent.childNodes].map((node, i) => [node, i]));
  let next = null;
  let limit = Infinity;
  let floor = fixed ? place.get(fixed) : -1;
  for (const node of wanted.toReversed()) {
    if (node === fixed) floor = -1;
    if (place.get(node) < limit && place.get(node) > floor) limit = place.get(node);
    else parent.insertBefore(node, next);
    next = node;
  }
}

function patch(node, fresh) {
  if (node.isEqualNode(fresh) || isHeld(node)) return node;
  if (node.nodeType === Node.TEXT_NODE) return Object.assign(node, { data: fresh.data });
  for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (name === "style") node.style.cssText = value; // the page's policy forbids the attribute
    else if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  show(node, [...fresh.childNodes]);
  return node;
}

function isOnScreen(element) {
  const { top, height } = element.getBoundingClientRect();
  return height > 0 && top >= 0 && top < innerHeight;
}

// steadily runs an update, and holds still what is selected or has the focus. The browser holds only what is at the top of the screen.
export function steadily(update) {
  const focused = document.activeElement;
  const [section, column] = [focused.closest("section"), focused.closest("main > *")];
  const selected = !getSelection().isCollapsed && getSelection().anchorNode.parentElement;
  const anchor = scrollY > 0 && [selected, section && focused].find((element) => element && isOnScreen(element));
  const top = anchor && anchor.getBoundingClientRect().top;
  update();
  const moved = anchor && anchor.isConnected ? anchor.getBoundingClientRect().top - top : 0;
  if (Math.abs(moved) >= 1) scrollBy(0, moved);
  if (section && !focused.isConnected) { // as when its own alert has ended
    const heir = focused.href && [...column.querySelectorAll("a")].find((link) => link.href === focused.href);
    (heir || section).focus({ preventScroll: true });
  }
}
