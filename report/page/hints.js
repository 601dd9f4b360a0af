// The hints, each a table of a hints file with its `kind`, and their history.

class Hints {
  constructor(tables = {}) {
    this.all = this.kept = Object.entries(tables).flatMap(([kind, list]) => list.map((hint) => ({ kind, ...hint })));
    Object.assign(this, { past: [], future: [], listeners: [] });
    addEventListener("beforeunload", (event) => this.isUnkept && event.preventDefault());
  }

  /** Whether they differ from those that were last saved or downloaded. */
  get isUnkept() {
    return this.all !== this.kept;
  }

  set(all) {
    this.past.push(this.all);
    this.future = [];
    this.become(all);
  }

  /** In place of those of its kind that it `replaces`. */
  add(hint, replaces = () => false) {
    this.set([...this.all.filter((old) => old.kind !== hint.kind || !replaces(old)), hint]);
  }

  undo() {
    this.travel(this.past, this.future);
  }

  redo() {
    this.travel(this.future, this.past);
  }

  travel(from, to) {
    if (!from.length) return;
    to.push(this.all);
    this.become(from.pop());
  }

  become(all) {
    this.all = all;
    for (const listener of this.listeners) listener();
  }

  get tables() {
    const tables = {};
    for (const { kind, ...hint } of this.all) (tables[kind] ??= []).push(hint);
    return tables;
  }

  get toml() {
    // JSON's strings are TOML's, but for this one character.
    const text = (value) => (Array.isArray(value) ? `[${value.map(text).join(", ")}]` : JSON.stringify(value).replaceAll("\x7f", "\\u007f"));
    const lines = (hint) => Object.entries(hint).map(([key, value]) => `${key} = ${text(value)}\n`).join("");
    return this.all.map(({ kind, ...hint }) => `[[${kind}]]\n${lines(hint)}`).join("\n");
  }
}

const stretchOf = ({ frame, frames }) => (frame === undefined ? (frames ?? [0, Infinity]) : [frame, frame]);

function wordsOf(hint) {
  const { kind, bone, bones, pixel, nearer, down, subject, degrees, spin } = hint;
  const [first, last] = stretchOf(hint);
  const when = last === Infinity ? "throughout" : first === last ? `frame ${first}` : `frames ${first}–${last}`;
  const how = { contact: down === false ? "up" : "down", mask: subject === false ? "−" : "+", pin: hint.frames && `over ${hint.frames.join("–")}` };
  const depth = nearer && `${Math.abs(nearer)} ${nearer < 0 ? "further" : "nearer"}`;
  const angle = degrees !== undefined && `${degrees}°`;
  return `${when}: ${[spin ? "spin" : kind, bone, bones?.join(", "), how[kind], pixel && `at ${pixel.join(", ")}`, depth, angle].filter(Boolean).join(" ")}`;
}

function listHints(article, run, hints, clock) {
  const row = (hint) => {
    const item = make("li");
    item.append(
      make("button", { textContent: wordsOf(hint), onclick: () => clock.seekFrame(stretchOf(hint)[0], run) }),
      make("button", { textContent: "Delete", onclick: () => hints.set(hints.all.filter((other) => other !== hint)) }),
    );
    return item;
  };
  const show = () => {
    article.querySelector(".hints ul").replaceChildren(...hints.all.map(row));
    article.querySelector(".hints textarea").value = hints.toml;
  };
  hints.listeners.push(show);
  show();
}
