// The basemap: land, water, roads, the publisher's own layers, and place names, thinned to the scale.

const NAME_FONTS = { city: "bold 12px", town: "11px", district: "italic 11px", area: "10px", own: "11px" };
const NAME_SIDES = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]];
const PIXELS_TO_A_NAME = 15000;

// Rings and lines as one path in metres, and lone points apart.
function traced(paths, step) {
  const [areas, lines, points] = [new Path2D(), new Path2D(), []];
  for (const vertices of paths.map(pairs)) {
    if (vertices.length === 1) points.push(vertices[0].map((value) => value * step));
    const path = String(vertices[0]) === String(vertices.at(-1)) ? areas : lines;
    vertices.forEach(([x, y], i) => (i ? path.lineTo(x * step, y * step) : path.moveTo(x * step, y * step)));
  }
  return { areas, lines, points };
}

class Basemap {
  constructor(data, map) { Object.assign(this, data, { map }); }

  // The finest that fills the view.
  get plate() {
    const { x, y, scale, width, height } = this.map;
    const [across, up] = [(width * scale) / 2, (height * scale) / 2];
    const fills = ({ frame }) =>
      !frame || (frame[0] < x - across && frame[1] < y - up && frame[2] > x + across && frame[3] > y + up);
    return this.plates.filter(fills).reduce((best, plate) => (plate.step < best.step ? plate : best));
  }

  drawShapes(context) {
    const { scale, width, height } = this.map;
    const plate = this.plate;
    // Close up, outlines would run through the wrong streets. They fade, and names carry the map.
    const trust = (name) => clamp((2 * scale) / Math.max(this.themes[name].closest, plate.step / 5) - 1, 0, 1);
    context.fillStyle = colour("water");
    context.fillRect(0, 0, width, height);
    context.save();
    context.translate(...this.map.toScreen(0, 0));
    context.scale(1 / scale, -1 / scale);
    context.lineJoin = "round";
    for (const tier of plate.tiers) {
      const theme = this.themes[tier.theme];
      if (scale > (tier.widest ?? Infinity) || !trust(tier.theme)) continue;
      tier.traced ||= traced(tier.paths, plate.step);
      context.globalAlpha = tier.theme === "land" ? 1 : trust(tier.theme);
      context.setLineDash(theme.dashed ? [4 * scale, 3 * scale] : []);
      const stroke = theme.width && colour(theme.isArea ? "shore" : tier.theme);
      this.paint(context, tier.traced, theme.isArea && colour(tier.theme), stroke, theme.width);
    }
    context.save();
    context.resetTransform();
    Object.assign(context, { fillStyle: colour("land"), globalAlpha: 1 - trust("land") });
    context.fillRect(0, 0, context.canvas.width, context.canvas.height);
    context.restore();
    context.setLineDash([]);
    context.globalAlpha = 0.8;
    for (const underlay of this.underlays) {
      underlay.traced ||= traced(underlay.paths, underlay.step);
      this.paint(context, underlay.traced, underlay.isArea && `${underlay.colour}24`, underlay.colour, 1);
      context.fillStyle = underlay.colour;
      for (const [x, y] of underlay.traced.points) context.fillRect(x - 2 * scale, y - 2 * scale, 4 * scale, 4 * scale);
    }
    context.restore();
  }

  paint(context, { areas, lines }, fillStyle, strokeStyle, pixels) {
    if (fillStyle) Object.assign(context, { fillStyle }).fill(areas);
    if (!strokeStyle) return;
    Object.assign(context, { strokeStyle, lineWidth: pixels * this.map.scale });
    context.stroke(areas);
    context.stroke(lines);
  }

  // The largest places first, each in the nearest spot that is clear of other names and of the `circles`.
  drawNames(context, circles) {
    const { scale, width, height } = this.map;
    const taken = [];
    const isFree = ({ x, y, across }) =>
      Math.min(x - across, y - 8, width - x - across, height - y - 8) > 2 &&
      taken.every((other) => Math.abs(other.x - x) > other.across + across + 14 || Math.abs(other.y - y) > 26) &&
      circles.every((other) => Math.hypot(Math.max(Math.abs(other.x - x) - across, 0), Math.max(Math.abs(other.y - y) - 6, 0)) >= other.radius);
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
    Object.assign(context, { strokeStyle: colour("land"), fillStyle: colour("names") });
    this.shown = [];
    for (const [name, kind, east, north, radius, closest, widest] of [...this.underlays.flatMap((own) => own.names), ...this.names]) {
      const [x, y] = this.map.toScreen(east, north);
      if (scale < closest || scale > (widest ?? Infinity) || !this.map.isOnScreen([x, y])) continue;
      if (taken.some((other) => Math.abs(other.x - x) < other.across + 7 && Math.abs(other.y - y) < 14)) continue;
      context.font = `${NAME_FONTS[kind]} Arial, sans-serif`;
      const text = kind === "area" ? name.toUpperCase() : name;
      const across = context.measureText(text).width / 2;
      const hasDot = (kind === "town" || kind === "city") && radius < 30 * scale;
      const beside = (gap) => NAME_SIDES.map(([dx, dy]) => ({ x: x + dx * (across + gap), y: y + dy * (6 + gap), across }));
      const gaps = kind === "city" ? [4, 12, 22, 34] : [4];
      const spot = [...(hasDot ? [] : [{ x, y, across }]), ...gaps.flatMap(beside)].find(isFree);
      if (!spot) continue;
      if (hasDot) context.fillRect(x - 1.5, y - 1.5, 3, 3);
      context.strokeText(text, spot.x, spot.y);
      context.fillText(text, spot.x, spot.y);
      this.shown.push(name);
      if (taken.push(spot) > (width * height) / PIXELS_TO_A_NAME) break;
    }
  }
}
