// The timeline: tweets in bars, on which a period is chosen by a click, a drag or two sliders.

class Timeline {
  constructor(data, onChange) {
    Object.assign(this, data, { canvas: byId("timeline"), sliders: [byId("from"), byId("to")], entries: [] });
    const [from, to] = this.sliders;
    const bars = this.all.length;
    byId("timeline-box").hidden = false;
    for (const slider of this.sliders) Object.assign(slider, { min: 0, max: bars });
    this.reset();
    from.oninput = () => ((from.value = Math.min(from.value, to.value - 1)), onChange());
    to.oninput = () => ((to.value = Math.max(to.value, +from.value + 1)), onChange());

    // Nothing changes on a touch until it proves to be a tap or a sideways drag, and not a scroll.
    let press = null;
    const barAt = (event) => clamp(Math.floor((event.offsetX / this.canvas.clientWidth) * bars), 0, bars - 1);
    const choose = (first, end) => (([from.value, to.value] = [first, end]), onChange());
    this.canvas.onpointerdown = (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      press = { bar: barAt(event), x: event.clientX, y: event.clientY, before: this.range };
    };
    this.canvas.onpointermove = (event) => {
      if (!press) return;
      const [across, down] = [Math.abs(event.clientX - press.x), Math.abs(event.clientY - press.y)];
      press.isDrag ||= event.pointerType === "mouse" ? across > 3 : across > Math.max(10, 2 * down);
      press.hasStrayed ||= down > 10;
      if (press.isDrag) choose(Math.min(press.bar, barAt(event)), Math.max(press.bar, barAt(event)) + 1);
    };
    this.canvas.onpointerup = () => {
      if (press && !press.isDrag && !press.hasStrayed) {
        const isChosen = String(this.range) === String([press.bar, press.bar + 1]);
        choose(...(isChosen ? [0, bars] : [press.bar, press.bar + 1]));
      }
      press = null;
    };
    this.canvas.onpointercancel = () => {
      if (press?.isDrag) choose(...press.before);
      press = null;
    };
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  get range() { return this.sliders.map((slider) => +slider.value); }

  // Seconds since 1970, or null while no period is chosen.
  get period() {
    const [from, to] = this.range;
    return to - from < this.all.length ? [this.edges[from], this.edges[to]] : null;
  }

  // How many of an entry's tweets the chosen period holds.
  tweetsOf(entry) {
    const [from, to] = this.range;
    return pairs(entry.bars).reduce((sum, [place, count]) => sum + (place >= from && place < to) * count, 0);
  }

  reset() { [this.sliders[0].value, this.sliders[1].value] = [0, this.all.length]; }

  show(entries) {
    this.entries = entries;
    const labels = this.range.map((edge) => this.labels[edge]);
    this.sliders.forEach((slider, i) => slider.setAttribute("aria-valuetext", labels[i]));
    byId("period").textContent = this.period ? labels.join(" – ") : "Click a bar, or drag over a period";
    this.draw();
  }

  draw() {
    const context = freshContext(this.canvas);
    const [width, floor] = [this.canvas.clientWidth, this.canvas.clientHeight - 16];
    const step = width / this.all.length;
    // On a square-root scale, small events still show beside a busy day.
    const unit = (floor - 2) / Math.sqrt(Math.max(1, ...this.all));
    const bar = (place, top, height) =>
      context.fillRect(place * step, floor - top, Math.max(step - (step > 3), 1), height);
    Object.assign(context, { fillStyle: colour("activity"), globalAlpha: 0.2 });
    this.all.forEach((count, place) => bar(place, unit * Math.sqrt(count), unit * Math.sqrt(count)));
    context.globalAlpha = 1;
    const stacked = this.all.map(() => 0);
    // A wide event counts its parts too, and those that are shown have bars of their own.
    const counts = new Map(this.entries.map((entry) => [entry.number, new Map(pairs(entry.bars))]));
    for (const entry of this.entries) {
      const wider = counts.get(entry.partOf);
      for (const [place, count] of wider ? pairs(entry.bars) : []) wider.set(place, wider.get(place) - count);
    }
    for (const entry of this.entries) {
      context.fillStyle = entry.colour;
      for (const [place, count] of [...counts.get(entry.number)].filter(([, count]) => count > 0)) {
        const below = unit * Math.sqrt(stacked[place]);
        const top = unit * Math.sqrt((stacked[place] += count));
        bar(place, top, top - below + 0.3);
      }
    }
    const [from, to] = this.range;
    Object.assign(context, { fillStyle: colour("paper"), globalAlpha: 0.7 });
    context.fillRect(0, 0, from * step, floor);
    context.fillRect(to * step, 0, width, floor);
    Object.assign(context, { fillStyle: colour("muted"), globalAlpha: 1, font: "11px Arial, sans-serif" });
    this.drawTicks(context, step, floor, width);
  }

  // As many days as fit, and between them round hours: marked where there is room, and named where there is more.
  drawTicks(context, step, floor, width) {
    const ticks = this.labels.map((label, place) => ({ x: place * step, day: label.split(",")[0], time: label.slice(-5) }));
    const written = [];
    const write = (x, text, height) => {
      const end = x + 3 + context.measureText(text).width;
      if (end > width || written.some((other) => x < other.end + 5 && end > other.x - 5)) return;
      context.fillRect(x, floor, 1, height);
      context.fillText(text, x + 3, floor + 14);
      written.push({ x, end, text });
    };
    const pixelsToAnHour = (3600 * width) / (this.edges.at(-1) - this.edges[0]);
    const every = (pixels) => [1 / 12, 1 / 4, 1 / 2, 1, 3, 6, 12].find((hours) => hours * pixelsToAnHour >= pixels);
    const at = (hours) => ticks.filter(({ time }) => (60 * time.slice(0, 2) + +time.slice(3)) % Math.round(60 * hours) === 0);
    // Without its weekday, a day leaves room for noon.
    const isTight = pixelsToAnHour < 6 && pixelsToAnHour >= 3.4;
    for (const { x, day } of at(24)) write(x, isTight ? day.slice(4, 10) : day, 15);
    for (const { x, time } of at(every(40))) write(x, time, 7);
    for (const { x } of at(every(6))) context.fillRect(x, floor, 1, 3);
    this.tickLabels = written.map(({ text }) => text);
  }
}
