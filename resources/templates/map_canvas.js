// The map: cells, areas and numbered circles over the basemap, with pan and zoom.

const ROW_HEIGHT = Math.sqrt(3) / 2;
const SHADES = [0.06, 0.11, 0.17, 0.26, 0.4];
const BADGE = 11;
const MOST_BADGES = 13;
const SMALLEST_AREA = 14; // pixels of radius, below which an area would pass for a dot
const CLOSEST = 2; // metres to a pixel
const CLOSEST_FIT = 16;

// West, south, east and north around the entries that are somewhere; null if none is.
function extentOf(entries) {
  const points = entries.flatMap((entry) => entry.outline || (entry.at ? [entry.at] : []));
  const edge = (axis, pick) => points.reduce((best, point) => pick(best, point[axis]), points[0][axis]);
  return points.length ? [edge(0, Math.min), edge(1, Math.min), edge(0, Math.max), edge(1, Math.max)] : null;
}

class AtlasMap {
  constructor(data, onPick) {
    Object.assign(this, { data, onPick, canvas: byId("map"), entries: [], chosen: null, badges: [], circles: [], areas: [] });
    this.basemap = new Basemap(data.basemap, this);
    this.home();
    this.listen();
  }

  get width() { return this.canvas.clientWidth || 800; }
  get height() { return this.canvas.clientHeight || 600; }
  get targets() { return [...this.badges, ...this.circles]; }

  // `cells` are those of the local tweets that pass the filters, or of the open event.
  show(entries, chosen, subject, cells) {
    Object.assign(this, { entries, chosen, subject, cells });
    this.redraw();
  }

  home() { this.fit(this.data.frame, 0, CLOSEST); }

  showAll() { this.fit(extentOf(this.entries) || this.data.frame); }

  // The view keeps to this box, also when the window changes size, until the reader moves it.
  fit(box, margin = 44, closest = CLOSEST_FIT) {
    const [west, south, east, north] = box;
    const scale = Math.max((east - west) / (this.width - 2 * margin), (north - south) / (this.height - 2 * margin));
    this.moveTo((west + east) / 2, (south + north) / 2, Math.max(scale, closest));
    this.refit = () => this.fit(box, margin, closest);
  }

  approach(entry, closeness) {
    const [west, south, east, north] = this.data.frame;
    const homeScale = Math.max((east - west) / this.width, (north - south) / this.height);
    if (entry.at) this.fit(extentOf([entry]), 60, Math.min(this.scale, Math.max(homeScale / closeness, CLOSEST_FIT)));
  }

  // A function that returns to the present view.
  bookmark() {
    const { x, y, scale, refit } = this;
    return refit || (() => this.moveTo(x, y, scale));
  }

  isOnScreen([x, y]) { return x > 0 && y > 0 && x < this.width && y < this.height; }

  moveTo(x, y, scale) {
    Object.assign(this, { x: clamp(x, -2e7, 2e7), y: clamp(y, -2e7, 2e7), scale, refit: null });
    this.redraw();
  }

  pan(right, down) { this.moveTo(this.x + right * this.scale, this.y - down * this.scale, this.scale); }

  zoom(factor, px = this.width / 2, py = this.height / 2) {
    const scale = clamp(this.scale / factor, CLOSEST, Math.max(4e7 / this.width, this.scale));
    const change = this.scale - scale;
    this.moveTo(this.x + (px - this.width / 2) * change, this.y - (py - this.height / 2) * change, scale);
  }

  toScreen(x, y) {
    return [this.width / 2 + (x - this.x) / this.scale, this.height / 2 - (y - this.y) / this.scale];
  }

  listen() {
    const canvas = this.canvas;
    const fingers = new Map();
    let travelled = 0;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      fingers.set(event.pointerId, [event.offsetX, event.offsetY]);
      travelled = fingers.size > 1 ? Infinity : 0;
    };
    canvas.onpointermove = (event) => {
      const [before, now] = [fingers.get(event.pointerId), [event.offsetX, event.offsetY]];
      if (!before) return this.hover(...now);
      const other = [...fingers.values()].find((finger) => finger !== before);
      const gap = (point) => Math.hypot(point[0] - other[0], point[1] - other[1]) || 1;
      fingers.set(event.pointerId, now);
      travelled += Math.hypot(now[0] - before[0], now[1] - before[1]);
      if (other) this.zoom(gap(now) / gap(before), ...other);
      else this.pan(before[0] - now[0], before[1] - now[1]);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => fingers.delete(event.pointerId);
    canvas.onpointerleave = () => (byId("tip").hidden = true);
    canvas.onclick = (event) => travelled < 6 && this.onPick(this.entryAt(event.offsetX, event.offsetY));
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom(2 ** clamp(-event.deltaY / (event.deltaMode ? 6 : 200), -1, 1), event.offsetX, event.offsetY);
    };
    const actions = {
      ArrowLeft: () => this.pan(-80, 0),
      ArrowRight: () => this.pan(80, 0),
      ArrowUp: () => this.pan(0, -80),
      ArrowDown: () => this.pan(0, 80),
      "+": () => this.zoom(2),
      "=": () => this.zoom(2),
      "-": () => this.zoom(0.5),
      0: () => this.showAll(),
    };
    canvas.onkeydown = (event) => {
      if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key]();
    };
    byId("zoom-in").onclick = actions["+"];
    byId("zoom-out").onclick = actions["-"];
    byId("zoom-all").onclick = byId("outside").onclick = actions[0];
    new ResizeObserver(() => (this.refit ? this.refit() : this.redraw())).observe(canvas);
  }

  // A number wins. Then the circle whose centre is nearest, and of those on one spot the largest. Then an area.
  entryAt(px, py) {
    const distance = ({ x, y }) => Math.hypot(x - px, y - py);
    const isHit = (target) => distance(target) <= Math.max(target.radius, 9);
    const hits = this.circles.filter(isHit);
    const nearest = Math.min(...hits.map(distance));
    const [circle] = hits.filter((hit) => distance(hit) < nearest + 4).sort((a, b) => b.entry.tweets - a.entry.tweets);
    const context = this.canvas.getContext("2d");
    const area = this.areas.findLast(({ path }) => context.isPointInPath(path, px * devicePixelRatio, py * devicePixelRatio));
    return (this.badges.find(isHit) || circle || area)?.entry;
  }

  hover(px, py) {
    const [entry, tip] = [this.entryAt(px, py), byId("tip")];
    this.canvas.classList.toggle("over", Boolean(entry));
    tip.hidden = !entry;
    if (!entry) return;
    tip.replaceChildren(make("b", {}, entry.label), ...[entry.place, entry.when, entry.size].filter(Boolean).map((line) => `\n${line}`));
    tip.style.left = `${Math.min(px + 14, this.width - 240)}px`;
    tip.style.top = `${Math.min(py + 14, this.height - 96)}px`;
  }

  redraw() {
    this.pending ||= requestAnimationFrame(() => {
      this.pending = 0;
      const context = freshContext(this.canvas);
      const levels = this.data.levels;
      const level = levels.find(({ size }) => size / this.scale >= 6) || levels.at(-1);
      const isLocal = this.subject.noun !== "event";
      this.basemap.drawShapes(context);
      // Cells much larger than the view's detail would only hide the map.
      const fading = clamp(24 / (level.size / this.scale), 0.45, 1);
      level.shades.forEach((steps, i) => this.drawCells(context, steps, level.size, colour("activity"), SHADES[i] * fading));
      for (const { steps, size } of this.cells) {
        this.drawCells(context, steps, size, isLocal ? colour("local") : this.chosen.colour, isLocal ? 0.6 : 0.35, isLocal ? 2.5 : 0);
      }
      this.layOut();
      this.drawMarks(context);
      this.basemap.drawNames(context, [...this.badges, ...this.badges.map((badge) => badge.circle)]);
      this.describe(level, isLocal, fading);
    });
  }

  drawCells(context, steps, size, fill, opacity, smallest = 0) {
    const radius = Math.max((0.94 * size) / this.scale / Math.sqrt(3), smallest);
    const [width, height, [originX, originY]] = [this.width, this.height, this.toScreen(0, 0)];
    const corners = [0, 1, 2, 3, 4, 5].map((i) => [Math.sin((i * Math.PI) / 3), Math.cos((i * Math.PI) / 3)]);
    Object.assign(context, { fillStyle: fill, globalAlpha: opacity });
    for (const [column, row] of pairs(steps)) {
      const x = originX + (size * (column + row / 2)) / this.scale;
      const y = originY - (size * row * ROW_HEIGHT) / this.scale;
      if (x < -radius || y < -radius || x > width + radius || y > height + radius) continue;
      context.beginPath();
      for (const [dx, dy] of corners) context.lineTo(x + radius * dx, y + radius * dy);
      context.fill();
    }
    context.globalAlpha = 1;
  }

  // What is in view, and where the numbers go. The open entry is placed last, so that it moves no other.
  layOut() {
    const room = Math.min(1, this.width / 700);
    const placed = this.entries.filter((entry) => entry.at).sort((a, b) => a.number - b.number);
    this.circles = placed
      .filter((entry) => !entry.outline && this.isOnScreen(this.toScreen(...entry.at)))
      .map((entry) => {
        const [x, y] = this.toScreen(...entry.at);
        return { entry, x, y, radius: Math.max(2.5, (10 + 8 * room) * Math.sqrt(entry.tweets / this.subject.largest)) };
      });
    const areas = placed.filter((entry) => entry.outline).map((entry) => this.areaOf(entry)).filter(Boolean);
    const marks = [...this.circles, ...areas].sort((a, b) => a.entry.number - b.entry.number);
    const top = marks.slice(0, Math.round(MOST_BADGES * room));
    const chosen = marks.find((mark) => mark.entry === this.chosen);
    this.badges = this.placeBadges(top, chosen);
    // Outlines without a number would be a tangle. The list opens any of them.
    this.areas = areas.filter((area) => top.includes(area) || area === chosen);
    this.areas.sort((a, b) => b.extent - a.extent);
    this.outside = placed.length - marks.length;
  }

  // An outline in pixels, widened if it is tiny, with the spots on it that its number may take.
  areaOf(entry) {
    const [west, south, east, north] = extentOf([entry]);
    const [[left, top], [right, bottom]] = [this.toScreen(west, north), this.toScreen(east, south)];
    if (right < 0 || bottom < 0 || left > this.width || top > this.height) return null;
    const [x, y, extent] = [(left + right) / 2, (top + bottom) / 2, Math.max(right - left, bottom - top)];
    const stretch = Math.max(1, (2 * SMALLEST_AREA) / extent);
    const ring = entry.outline.map((at) => this.toScreen(...at)).map(([a, b]) => [x + (a - x) * stretch, y + (b - y) * stretch]);
    const path = new Path2D();
    for (const point of ring) path.lineTo(...point);
    path.closePath();
    const spots = ring.sort((a, b) => b[0] - b[1] - (a[0] - a[1]));
    // Where the outline lies beyond the view, its number waits along the top edge.
    const alongEdge = [0, 1, 2, 3, 4, 5].map((i) => [24 + 26 * i, 64]);
    return { entry, path, extent, x, y, radius: 0, spots: spots.some((spot) => this.isOnScreen(spot)) ? spots : alongEdge };
  }

  drawMarks(context) {
    for (const { entry, path } of this.areas) {
      const isChosen = entry === this.chosen;
      const globalAlpha = isChosen ? 0.1 : 0.07 / Math.max(this.areas.length / 2, 1) ** 0.6;
      Object.assign(context, { fillStyle: entry.colour, strokeStyle: entry.colour, lineWidth: isChosen ? 3 : 1.5, globalAlpha });
      context.fill(path);
      context.globalAlpha = 1;
      context.setLineDash([7, 4]);
      context.stroke(path);
      context.setLineDash([]);
    }
    const disc = ({ entry, x, y, radius }, opacity) => {
      const isChosen = entry === this.chosen;
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      Object.assign(context, { fillStyle: entry.colour, globalAlpha: opacity });
      context.fill();
      const strokeStyle = isChosen ? colour("ink") : opacity ? colour("paper") : entry.colour;
      Object.assign(context, { strokeStyle, lineWidth: isChosen ? 2.5 : 1.2, globalAlpha: 1 });
      context.stroke();
    };
    const numbered = new Set(this.badges.map((badge) => badge.circle));
    const layer = (circle) => numbered.has(circle) + (circle.entry === this.chosen);
    for (const circle of [...this.circles].sort((a, b) => layer(a) - layer(b) || b.radius - a.radius)) {
      // A hollow circle leaves the local tweets under it in view, and tells a relayed event.
      const isHollow = this.subject.noun !== "event" || circle.entry.relayed;
      disc(circle, isHollow ? 0 : numbered.has(circle) ? 0.8 : 0.45);
    }
    context.beginPath();
    for (const { x, y, circle } of this.badges.filter((badge) => badge.circle.radius)) {
      context.moveTo(x, y);
      context.lineTo(circle.x, circle.y);
    }
    Object.assign(context, { strokeStyle: colour("ink"), lineWidth: 0.7 });
    context.stroke();
    Object.assign(context, { textAlign: "center", textBaseline: "middle", font: "bold 12px Arial, sans-serif" });
    for (const badge of this.badges) {
      disc(badge, 1);
      context.fillStyle = "#fff";
      context.fillText(badge.entry.number, badge.x, badge.y + 0.5, 2 * BADGE - 4);
    }
  }

  // Each number takes the nearest spot beside its circle, or on its outline, that covers no number or circle.
  placeBadges(marks, chosen) {
    const badges = [];
    const { offsetLeft, offsetTop, offsetHeight } = byId("zoom");
    const isFree = ([x, y]) =>
      Math.min(x, y, this.width - x, this.height - y) > BADGE &&
      (x < offsetLeft - BADGE || y > offsetTop + offsetHeight + BADGE) &&
      [...badges, ...marks].every((other) => !other.radius || Math.hypot(other.x - x, other.y - y) > other.radius + BADGE + 1);
    const around = (circle) =>
      Array.from({ length: 90 }, (_, spot) => {
        const reach = circle.radius + BADGE + 2 + 12 * Math.floor(spot / 18);
        const angle = ((spot - 2) * Math.PI) / 9;
        return [circle.x + reach * Math.cos(angle), circle.y + reach * Math.sin(angle)];
      });
    for (const mark of new Set(chosen ? [...marks, chosen] : marks)) {
      const beside = { ...mark, radius: mark.radius || SMALLEST_AREA };
      const onOutline = mark.spots?.find(isFree);
      const spot = onOutline || around(beside).find(isFree);
      const circle = mark.spots && !onOutline ? beside : mark;
      if (spot) badges.push({ entry: mark.entry, x: spot[0], y: spot[1], radius: BADGE, circle });
    }
    return badges;
  }

  describe(level, isLocal, fading) {
    const swatch = (text, background, opacity) => {
      const box = make("i");
      Object.assign(box.style, { background, opacity });
      return make("span", {}, box, text);
    };
    const classes = level.starts.map((start, i) => swatch(`${whole(start)}+`, colour("activity"), SHADES[i] * fading));
    if (isLocal) classes.push(swatch("Local tweets", colour("local"), 0.6));
    byId("outside").hidden = !this.outside || Boolean(this.chosen);
    byId("outside").textContent = `Show ${whole(this.outside)} more outside this view`;
    byId("legend").replaceChildren(make("div", {}, `${this.data.unit} per ${distanceText(level.size)} cell`), ...classes);

    const { unitsPerMetre, atEquator } = this.data.scale;
    const metresPerPixel = this.scale / unitsPerMetre;
    const power = 10 ** Math.floor(Math.log10(90 * metresPerPixel));
    const metres = power * [5, 2, 1].find((digit) => digit * power <= 90 * metresPerPixel);
    const bar = make("i");
    bar.style.width = `${metres / metresPerPixel}px`;
    byId("scale").replaceChildren(distanceText(metres) + (atEquator ? " at the equator" : ""), bar);
    // Far from its centre the projection stretches, and no bar is true.
    byId("scale").hidden = !atEquator && Math.hypot(this.x, this.y) + (this.scale * this.width) / 4 > 4e6;
  }
}
