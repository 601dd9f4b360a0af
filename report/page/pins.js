// Writes the lines of a hints file that pin a bone's joint to a pixel.

class Pins {
  constructor(article, run, clock, drawAll) {
    Object.assign(this, { run, clock, drawAll, all: [] });
    this.buttons = new Map([...article.querySelectorAll("[data-bone]")].map((button) => [+button.dataset.bone, button]));
    this.text = article.querySelector(".pins textarea");
    for (const [bone, button] of this.buttons) button.onclick = () => this.choose(bone === this.chosen ? undefined : bone);
    addEventListener("keydown", (event) => event.key === "Escape" && this.choose(undefined));
    article.querySelector("[name=undo]").onclick = () => this.keep(this.all.slice(0, -1));
    article.querySelector("[name=copy]").onclick = () => {
      this.text.select();
      navigator.clipboard?.writeText(this.text.value);
    };
  }

  nameOf(bone) {
    return this.run.boneNames[bone];
  }

  choose(bone) {
    this.chosen = bone;
    for (const [number, button] of this.buttons) button.ariaPressed = number === bone;
    this.drawAll();
  }

  /** A joint can be dragged, or chosen by one click and placed by the next. */
  listenTo(pane) {
    let [placing, travel] = [false, 0];
    onDrag(pane.canvas, (event, right, down) => {
      const place = pane.placeOf(event);
      if (event.type === "pointerdown") {
        [placing, travel] = [this.chosen !== undefined, 0];
        if (place && !placing) this.choose(pane.boneAt(place));
      }
      travel += Math.hypot(right, down);
      placing ||= travel > 4;
      if (!place || this.chosen === undefined) return;
      this.clock.setPlaying(false);
      if (!placing) return;
      const pin = { bone: this.chosen, frame: this.run.frames[pane.index], place, pixel: pane.videoPixel(place) };
      this.keep([...this.all.filter(({ bone, frame }) => bone !== pin.bone || frame !== pin.frame), pin]);
    });
    pane.canvas.addEventListener("pointerup", () => placing && this.choose(undefined));
  }

  keep(pins) {
    // JSON's strings are TOML's, but for this one character.
    const quoted = (name) => JSON.stringify(name).replaceAll("\x7f", "\\u007f");
    this.all = pins;
    this.text.value = pins
      .map(({ bone, frame, pixel }) => `[[pin]]\nbone = ${quoted(this.nameOf(bone))}\nframe = ${frame}\npixel = [${pixel.join(", ")}]\n`)
      .join("\n");
    this.drawAll();
  }
}
