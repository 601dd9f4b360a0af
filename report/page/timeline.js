// A strip for each limb, foot and view, over the slider's whole length.

const RAMP = [[122, 31, 69], [217, 85, 63], [226, 176, 74], [127, 207, 143], [60, 200, 180]];

function rampColour(share) {
  const place = share * (RAMP.length - 1);
  const low = Math.min(Math.floor(place), RAMP.length - 2);
  return `rgb(${RAMP[low].map((value, i) => Math.round(value + (RAMP[low + 1][i] - value) * (place - low)))})`;
}

class Timeline {
  constructor(element, run, clock) {
    Object.assign(this, { element, run, clock });
    const rows = run.lanes.flatMap(({ kind, seconds, rows }) => rows.map((values) => ({ kind, seconds, values })));
    this.rows = [...element.querySelectorAll(".lane")].map((lane, i) => {
      const [canvas, output] = [lane.querySelector("canvas"), lane.querySelector("output")];
      keepSharp(canvas, () => this.paint(canvas, rows[i]));
      onDrag(canvas, (event) => {
        const box = canvas.getBoundingClientRect();
        clock.seek(lastUpTo(clock.stops, clock.start + (clock.length * (event.clientX - box.left)) / box.width));
      });
      return { ...rows[i], output };
    });
  }

  shareOf(time) {
    return (time - this.run.offset - this.clock.start) / this.clock.length;
  }

  paint(canvas, { kind, seconds, values }) {
    const context = canvas.getContext("2d");
    const edges = [...seconds, seconds.at(-1) + stepOf(seconds)].map((time) => Math.round(this.shareOf(time) * canvas.width));
    values.forEach((value, i) => {
      context.fillStyle = kind !== "contact" ? rampColour(value / 255) : value ? "#4da3ff" : "#232734";
      context.fillRect(edges[i], 0, edges[i + 1] - edges[i], canvas.height);
    });
  }

  draw() {
    const { time } = this.run;
    this.element.style.setProperty("--now", this.shareOf(time + stepOf(this.clock.stops) / 2));
    for (const { kind, seconds, values, output } of this.rows) {
      const value = values[lastUpTo(seconds, time)];
      const text = kind !== "contact" ? (value / 255).toFixed(2) : value ? "down" : "up";
      output.value = within(seconds, time) ? text : "";
    }
  }
}
