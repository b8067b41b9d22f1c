// Where the keys take the cursor on the map. A place is a panel and one of its cells.

const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const least = (cells, cost) => cells.reduce((best, cell) => (!best || cost(cell) < cost(best) ? cell : best), null);

export const firstPlace = (panel) => panel && { panel, cell: least(panel.cells, ({ x, y }) => y * panel.width + x) };

// follow goes to the nearest node that way, and past a cabinet's edge into the one before or after it.
function follow([dx, dy], { panel, cell }, panels) {
  const ahead = ({ x, y }) => (x - cell.x) * dx + (y - cell.y) * dy;
  const aside = ({ x, y }) => Math.abs((x - cell.x) * dy + (y - cell.y) * dx);
  const near = least(panel.cells.filter((other) => ahead(other) > 0), (other) => ahead(other) + 3 * aside(other));
  if (near) return { panel, cell: near };
  const next = panels[panels.indexOf(panel) + dx + dy];
  return next && { panel: next, cell: least(next.cells, (other) => ahead(other) + 3 * aside(other)) };
}

function nextNotable(step, { cell }, panels, isNotable) {
  const places = panels.flatMap((panel) => panel.cells.filter((other) => other === cell || isNotable(other.name)).map((other) => ({ panel, cell: other })));
  return places.at((places.findIndex((place) => place.cell === cell) + step) % places.length);
}

// moved returns undefined for a key that means nothing here.
export function moved(key, place, panels, isNotable) {
  const panelAt = (step) => firstPlace(panels[panels.indexOf(place.panel) + step]) ?? place;
  switch (key) {
    case "PageUp": return panelAt(-1);
    case "PageDown": return panelAt(1);
    case "Home": return firstPlace(panels[0]);
    case "End": return firstPlace(panels.at(-1));
    case "n": return nextNotable(1, place, panels, isNotable);
    case "p": return nextNotable(-1, place, panels, isNotable);
    default: return arrows[key] && (follow(arrows[key], place, panels) ?? place);
  }
}
