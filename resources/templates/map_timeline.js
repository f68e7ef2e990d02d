// The timeline: tweets in bars, on which a period is chosen by dragging or with two sliders.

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

    let first = null;
    const barAt = (event) => clamp(Math.floor((event.offsetX / this.canvas.clientWidth) * bars), 0, bars - 1);
    this.canvas.onpointerdown = (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      first = barAt(event);
    };
    this.canvas.onpointermove = (event) => {
      if (first === null) return;
      [from.value, to.value] = [Math.min(first, barAt(event)), Math.max(first, barAt(event)) + 1];
      onChange();
    };
    this.canvas.onpointerup = this.canvas.onpointercancel = () => (first = null);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  get range() { return this.sliders.map((slider) => +slider.value); }

  // Seconds since 1970, or null while no period is chosen.
  get period() {
    const [from, to] = this.range;
    return to - from < this.all.length ? [this.edges[from], this.edges[to]] : null;
  }

  reset() { [this.sliders[0].value, this.sliders[1].value] = [0, this.all.length]; }

  show(entries) {
    this.entries = entries;
    const labels = this.range.map((edge) => this.labels[edge]);
    this.sliders.forEach((slider, i) => slider.setAttribute("aria-valuetext", labels[i]));
    byId("period").textContent = this.period ? labels.join(" – ") : "Drag to choose a period";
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
    for (const entry of this.entries) {
      context.fillStyle = entry.colour;
      for (const [place, count] of pairs(entry.bars)) {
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

  // Days, where there are several; otherwise times. As many as fit.
  drawTicks(context, step, floor, width) {
    const ticks = this.labels.map((text, place) => ({ place, text }));
    const midnights = ticks.filter(({ text }) => text.endsWith("00:00"));
    const days = midnights.map(({ place, text }) => ({ place, text: text.split(",")[0] }));
    const shown = days.length > 1 ? days : ticks.map(({ place, text }) => ({ place, text: text.slice(-5) }));
    const room = context.measureText(shown[0].text).width + 22;
    const every = Math.ceil(room / ((shown[1].place - shown[0].place) * step));
    for (const { place, text } of shown.filter((_, i) => i % every === 0)) {
      if (place * step + room - 20 > width) break;
      context.fillRect(place * step, floor, 1, 14);
      context.fillText(text, place * step + 4, floor + 13);
    }
  }
}
