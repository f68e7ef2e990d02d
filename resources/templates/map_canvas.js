// The map: outlines, cells and numbered circles on a canvas, with pan and zoom.
"use strict";

const ROW_HEIGHT = Math.sqrt(3) / 2;
const SHADES = [0.12, 0.2, 0.3, 0.43, 0.58];
const BADGE = 11;
const MOST_BADGES = 20;
const CLOSEST = 2; // metres to a pixel

const byId = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const whole = (number) => number.toLocaleString("en");
const distanceText = (metres) => (metres < 1000 ? `${metres} m` : `${whole(metres / 1000)} km`);

// Strings are appended as text nodes, so that no tweet is ever read as HTML.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

// The data gives each pair of numbers as its difference from the last.
function pairs(steps) {
  const found = [];
  for (let i = 0, a = 0, b = 0; i < steps.length; i += 2) found.push([(a += steps[i]), (b += steps[i + 1])]);
  return found;
}

// A cleared context that draws in CSS pixels, sharp on any screen.
function freshContext(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

function ringsPath(rings, step) {
  const path = new Path2D();
  for (const ring of rings) {
    pairs(ring).forEach(([x, y], i) => (i ? path.lineTo(x * step, y * step) : path.moveTo(x * step, y * step)));
  }
  return path;
}

class AtlasMap {
  constructor(data, onPick) {
    Object.assign(this, { data, onPick, canvas: byId("map"), entries: [], chosen: null, targets: [] });
    const outlines = data.outlines;
    this.paths = outlines && {
      world: ringsPath(outlines.world, outlines.worldStep),
      states: ringsPath(outlines.states, outlines.step),
      countries: ringsPath(outlines.countries, outlines.step),
    };
    this.home();
    this.listen();
  }

  get width() { return this.canvas.clientWidth; }
  get height() { return this.canvas.clientHeight; }

  show(entries, chosen, subject) {
    Object.assign(this, { entries, chosen, subject });
    this.redraw();
  }

  home() {
    const [west, south, east, north] = this.data.frame;
    this.homeScale = Math.max((east - west) / (this.width || 800), (north - south) / (this.height || 600));
    this.moveTo((west + east) / 2, (south + north) / 2, this.homeScale);
    this.atHome = true;
  }

  approach(entry, closeness) {
    if (entry.at) this.moveTo(...entry.at, Math.min(this.scale, Math.max(this.homeScale / closeness, 6)));
  }

  moveTo(x, y, scale) {
    Object.assign(this, { x: clamp(x, -2e7, 2e7), y: clamp(y, -2e7, 2e7), scale, atHome: false });
    this.redraw();
  }

  pan(right, down) { this.moveTo(this.x + right * this.scale, this.y - down * this.scale, this.scale); }

  zoom(factor, px = this.width / 2, py = this.height / 2) {
    const scale = clamp(this.scale / factor, CLOSEST, Math.max(4e7 / this.width, this.homeScale));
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
      0: () => this.home(),
    };
    canvas.onkeydown = (event) => {
      if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key]();
    };
    byId("zoom-in").onclick = actions["+"];
    byId("zoom-out").onclick = actions["-"];
    byId("zoom-all").onclick = actions[0];
    new ResizeObserver(() => (this.atHome ? this.home() : this.redraw())).observe(canvas);
  }

  entryAt(px, py) {
    return this.targets.find(({ x, y, radius }) => Math.hypot(x - px, y - py) <= Math.max(radius, 9))?.entry;
  }

  hover(px, py) {
    const [entry, tip] = [this.entryAt(px, py), byId("tip")];
    this.canvas.classList.toggle("over", Boolean(entry));
    tip.hidden = !entry;
    if (!entry) return;
    tip.replaceChildren(make("b", {}, entry.label), ["", entry.when, entry.size].join("\n").replace("\n\n", "\n"));
    tip.style.left = `${Math.min(px + 14, this.width - 240)}px`;
    tip.style.top = `${Math.min(py + 14, this.height - 80)}px`;
  }

  redraw() {
    this.pending ||= requestAnimationFrame(() => {
      this.pending = 0;
      const context = freshContext(this.canvas);
      const levels = this.data.levels;
      const level = levels.find(({ size }) => size / this.scale >= 4.5) || levels.at(-1);
      const isLocal = this.subject.noun !== "event";
      this.drawLand(context);
      level.shades.forEach((steps, i) => this.drawCells(context, steps, level.size, colour("activity"), SHADES[i]));
      if (isLocal) this.drawCells(context, level.local, level.size, colour("local"), 0.8);
      if (this.chosen) this.drawCells(context, this.chosen.cells.steps, this.chosen.cells.size, this.chosen.colour, 0.35);
      this.drawEntries(context);
      this.describe(level, isLocal);
    });
  }

  drawLand(context) {
    const outlines = this.data.outlines;
    context.fillStyle = colour("land");
    context.fillRect(0, 0, this.width, this.height);
    // Close up, the coarse coasts would run through the wrong streets.
    if (!outlines || this.scale * Math.max(this.width, 900) < outlines.narrowest) return;
    const [west, south, east, north] = outlines.near;
    const [[left, top], [right, bottom]] = [this.toScreen(west, north), this.toScreen(east, south)];
    const isNear = outlines.states.length && right - left > this.width / 3;
    context.save();
    context.translate(...this.toScreen(0, 0));
    context.scale(1 / this.scale, -1 / this.scale);
    context.strokeStyle = colour("border");
    const paint = (path, lineWidth) => {
      context.fillStyle = colour("sea");
      context.fillRect(this.x - this.width * this.scale, this.y - this.height * this.scale, 2 * this.width * this.scale, 2 * this.height * this.scale);
      context.fillStyle = colour("land");
      context.fill(path, "evenodd");
      context.lineWidth = lineWidth * this.scale;
      context.stroke(path);
    };
    if (!isNear || left > 0 || top > 0 || right < this.width || bottom < this.height) paint(this.paths.world, 0.8);
    if (isNear) {
      const inset = 2 * this.scale;
      context.beginPath();
      context.rect(west + inset, south + inset, east - west - 2 * inset, north - south - 2 * inset);
      context.clip();
      paint(this.paths.countries, 0.8);
      context.lineWidth = 0.3 * this.scale;
      context.stroke(this.paths.states);
    }
    context.restore();
  }

  drawCells(context, steps, size, fill, opacity) {
    const radius = (0.94 * size) / this.scale / Math.sqrt(3);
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

  drawEntries(context) {
    const largest = Math.max(1, ...this.subject.entries.map((entry) => entry.tweets));
    const room = Math.min(1, this.width / 700);
    const circles = this.entries
      .filter((entry) => entry.at)
      .map((entry) => {
        const [x, y] = this.toScreen(...entry.at);
        return { entry, x, y, radius: Math.max(2.5, (10 + 8 * room) * Math.sqrt(entry.tweets / largest)) };
      })
      .filter(({ x, y }) => x > 0 && y > 0 && x < this.width && y < this.height)
      .sort((a, b) => (b.entry === this.chosen) - (a.entry === this.chosen) || a.entry.number - b.entry.number);
    const badges = this.placeBadges(circles.slice(0, Math.round(MOST_BADGES * room * room) + 4));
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
    const numbered = new Set(badges.map((badge) => badge.circle));
    const layer = (circle) => numbered.has(circle) + (circle.entry === this.chosen);
    circles.sort((a, b) => layer(a) - layer(b) || b.radius - a.radius);
    // A hollow circle leaves the local tweets under it in view.
    for (const circle of circles) disc(circle, this.subject.noun !== "event" ? 0 : numbered.has(circle) ? 0.8 : 0.45);
    context.beginPath();
    for (const { x, y, circle } of badges) {
      context.moveTo(x, y);
      context.lineTo(circle.x, circle.y);
    }
    Object.assign(context, { strokeStyle: colour("ink"), lineWidth: 0.7 });
    context.stroke();
    Object.assign(context, { textAlign: "center", textBaseline: "middle", font: "bold 12px Arial, sans-serif" });
    for (const badge of badges) {
      disc(badge, 1);
      context.fillStyle = "#fff";
      context.fillText(badge.entry.number, badge.x, badge.y + 0.5, 2 * BADGE - 4);
    }
    this.targets = [...badges, ...circles.reverse()];
  }

  // Each number takes the nearest spot beside its circle that covers no other number or numbered circle.
  placeBadges(circles) {
    const badges = [];
    const isFree = (x, y) =>
      Math.min(x, y, this.width - x, this.height - y) > BADGE &&
      [...badges, ...circles].every((other) => Math.hypot(other.x - x, other.y - y) > other.radius + BADGE + 1);
    for (const circle of circles) {
      for (let spot = 0; spot < 72; spot++) {
        const reach = circle.radius + BADGE + 2 + 12 * Math.floor(spot / 18);
        const angle = ((spot - 2) * Math.PI) / 9;
        const [x, y] = [circle.x + reach * Math.cos(angle), circle.y + reach * Math.sin(angle)];
        if (!isFree(x, y)) continue;
        badges.push({ entry: circle.entry, x, y, radius: BADGE, circle });
        break;
      }
    }
    return badges;
  }

  describe(level, isLocal) {
    const swatch = (text, background, opacity) => {
      const box = make("i");
      Object.assign(box.style, { background, opacity });
      return make("span", {}, box, text);
    };
    const classes = level.starts.map((start, i) => swatch(`${whole(start)}+`, colour("activity"), SHADES[i]));
    if (isLocal) classes.push(swatch("Local tweets", colour("local"), 0.8));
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
