// The toolbar: the chosen bone and stretch, and the hints that buttons make of them.

const DEPTH_STEP = 0.05;
const MODES = ["look", "add", "remove"]; // these wait for a click in a picture
let activeTools; // of two runs, the one that the keys act on

class Tools {
  constructor(article, run, hints, clock) {
    Object.assign(this, { run, hints, clock, bar: article.querySelector(".toolbar") });
    this.bones = [...article.querySelectorAll("[data-bone]")].map((button) => [run.boneNames[button.dataset.bone], button]);
    this.ends = [this.named("first"), this.named("last")];
    for (const [bone, button] of this.bones) button.onclick = () => this.choose(bone);
    for (const input of this.ends) input.onchange = () => this.refresh();
    this.named("degrees").oninput = () => this.refresh();
    for (const [name, action] of Object.entries(this.actions())) this.named(name).onclick = action;
    for (const name of MODES) this.named(name).onclick = () => this.enter(name === this.mode ? undefined : name);
    activeTools ??= this;
    for (const type of ["pointerdown", "focusin"]) article.addEventListener(type, () => (activeTools = this));
    addEventListener("keydown", (event) => activeTools === this && !isTyping(event) && this.press(event));
    hints.listeners.push(() => this.refresh());
  }

  named(name) {
    return this.bar.querySelector(`[name=${name}]`);
  }

  actions() {
    const { hints } = this;
    return {
      all: () => this.select(this.run.inUse),
      swap: () => this.toggle({ kind: "swap", bones: this.chosen ? [this.chosen] : [], frames: this.stretch }),
      facing: () => this.toggle({ kind: "facing", frames: this.stretch }),
      hold: () => this.toggle({ kind: "hold", bone: this.chosen, frames: this.stretch }),
      lock: () => this.toggle({ kind: "lock", bones: [this.chosen], frames: this.stretch }),
      nearer: () => this.deepen(DEPTH_STEP),
      further: () => this.deepen(-DEPTH_STEP),
      camera: () => this.look({}),
      turn: () => this.turn(false),
      spin: () => this.turn(true),
      undo: () => hints.undo(),
      redo: () => hints.redo(),
      download: () => {
        make("a", { download: `${this.run.name}.hints.toml`, href: URL.createObjectURL(new Blob([hints.toml])) }).click();
        hints.kept = hints.all;
      },
    };
  }

  press(event) {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (key === "z" || key === "y") {
      event.preventDefault();
      this.hints[key === "y" || event.shiftKey ? "redo" : "undo"]();
    } else if (event.key === "Escape") {
      this.chosen = this.mode = undefined;
      this.select(["", ""]);
    }
  }

  /** The first and the last frame that were chosen, if any. */
  get stretch() {
    const ends = this.ends.map((input) => Math.max(Math.round(input.valueAsNumber), 0));
    return ends.some(Number.isNaN) ? undefined : ends.sort((a, b) => a - b);
  }

  get stretchOrNow() {
    return this.stretch ?? Array(2).fill(this.run.frames[this.run.index]);
  }

  select(ends) {
    this.ends.forEach((input, i) => (input.value = ends[i]));
    this.refresh();
  }

  choose(bone) {
    this.chosen = bone === this.chosen ? undefined : bone;
    this.refresh();
  }

  enter(mode) {
    this.mode = mode;
    this.refresh();
  }

  /** The same hint again takes it back. */
  toggle(hint) {
    const others = this.hints.all.filter((old) => wordsOf(old) !== wordsOf(hint));
    this.hints.set(others.length < this.hints.all.length ? others : [...others, hint]);
  }

  deepen(step) {
    const [bone, frames] = [this.chosen, this.stretchOrNow];
    const deeper = (nearer) => clamp(+(nearer + step).toFixed(3), -1, 1);
    if (!bone) return this.look({ pixel: this.lookedAt.pixel, nearer: deeper(this.lookedAt.nearer ?? 0) });
    const same = this.hints.all.filter((old) => old.kind === "depth" && old.bone === bone && `${old.frames}` === `${frames}`);
    const nearer = deeper(same.reduce((sum, old) => sum + old.nearer, 0));
    this.hints.set([...this.hints.all.filter((old) => !same.includes(old)), ...(nearer ? [{ kind: "depth", bone, frames, nearer }] : [])]);
  }

  get degrees() {
    return this.named("degrees").valueAsNumber;
  }

  /** In place of the last one of this bone in these frames, so that an angle can be found by trying. */
  turn(spin) {
    const [bone, frames, degrees] = [this.chosen, this.stretchOrNow, this.degrees];
    const isSame = (old) => old.bone === bone && `${old.frames}` === `${frames}` && Boolean(old.spin) === spin;
    this.hints.add({ kind: "turn", bone, frames, degrees, spin }, isSame);
  }

  /** The look at a pixel that these frames have, if any. */
  get lookedAt() {
    return this.hints.all.find(({ kind, pixel, frames }) => kind === "look" && pixel && `${frames}` === `${this.stretchOrNow}`);
  }

  look(at) {
    const frames = this.stretchOrNow;
    this.hints.add({ kind: "look", frames, ...at }, (old) => `${old.frames}` === `${frames}`);
  }

  /** What earlier hints say of these frames is cut out of them. */
  paintContact(bone, [first, last], down) {
    const rest = this.hints.all.flatMap((old) => {
      const [from, to] = stretchOf(old);
      if (old.kind !== "contact" || old.bone !== bone || to < first || from > last) return [old];
      const parts = [[from, first - 1], [last + 1, Math.min(to, this.run.inUse[1])]];
      return parts.filter(([a, b]) => a <= b && b >= this.run.inUse[0]).map((frames) => ({ ...old, frames }));
    });
    this.hints.set([...rest, { kind: "contact", bone, frames: [first, last], down }]);
  }

  shownAt(frame, kinds) {
    const isShown = (hint) => kinds.includes(hint.kind) && hint.pixel && stretchOf(hint)[0] <= frame && frame <= stretchOf(hint)[1];
    return this.hints.all.filter(isShown).map(({ bone, pixel }) => ({ bone, place: pixel.map((value) => (value + 0.5) * this.run.scale) }));
  }

  pinsAt(frame) {
    const pins = this.shownAt(frame, ["pin"]);
    return this.dragged ? [...pins.filter(({ bone }) => bone !== this.dragged.bone), this.dragged] : pins;
  }

  marksAt(frame) {
    return this.shownAt(frame, ["look", "mask"]).map(({ place }) => place);
  }

  refresh() {
    this.clock.show();
  }

  draw() {
    const { chosen, stretch, hints } = this;
    const movable = chosen ?? this.lookedAt;
    const usable = { swap: stretch, facing: stretch, hold: chosen && stretch, lock: chosen && stretch, nearer: movable, further: movable };
    const size = chosen && Math.abs(this.degrees);
    const turns = { turn: size && size <= 180, spin: size && stretch && size <= 180 * (stretch[1] - stretch[0]) };
    for (const [name, can] of Object.entries({ ...usable, ...turns, undo: hints.past.length, redo: hints.future.length })) this.named(name).disabled = !can;
    for (const name of MODES) this.named(name).ariaPressed = name === this.mode;
    for (const [bone, button] of this.bones) button.ariaPressed = bone === chosen;
  }
}
