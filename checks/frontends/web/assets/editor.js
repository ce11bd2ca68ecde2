// The editor. It saves as the learner types, and until the server has answered a save, the text is
// also in the browser's storage. saving.py decides what each save does.
import * as CM from "nicegui-codemirror";

const PAUSE_MS = 300; // From the last key to the save.
const POLL_MS = 1000; // Between looks at the file, which another editor may change.
const HOUR_MS = 3_600_000;
const IS_MAC = /Mac/.test(navigator.platform);
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

const STATUS = {
  saved: "Saved",
  editing: "Editing",
  conflict: "Not saved",
  missing: "The file is gone. Check brings it back.",
  refused: "Not saved",
  offline: "Not saved",
};
const OFFLINE =
  "The course has stopped. Your text stays in this browser, and comes back when you start the " +
  "course again on this port.";

const markLine = CM.StateEffect.define();
const markedLine = CM.StateField.define({
  create: () => CM.Decoration.none,
  update(marks, { changes, effects }) {
    const effect = effects.find((each) => each.is(markLine));
    if (!effect) return marks.map(changes);
    const mark = CM.Decoration.line({ class: "problem-line" });
    return CM.Decoration.set(effect.value ? [mark.range(effect.value.from)] : []);
  },
  provide: (field) => CM.EditorView.decorations.from(field),
});

const colours = () => (prefersDark.matches ? CM.themes.githubDark : CM.themes.githubLight);

export default {
  template: `
    <section class="editor card" :class="{ edited: isEdited }" aria-label="Editor">
      <div class="toolbar">
        <code>{{ name }}</code>
        <span class="status" :class="state">{{ status }}</span>
        <button class="button quiet" @click="$emit('reset')">Reset</button>
        <button class="button primary" :aria-busy="isChecking" @click="check">
          Check <kbd aria-hidden="true">${IS_MAC ? "⌘" : "Ctrl"}+Enter</kbd>
        </button>
      </div>
      <div v-if="trouble" class="banner trouble" role="alert">
        <span>{{ trouble }}</span>
        <button class="button" @click="download">Download my text</button>
      </div>
      <div v-if="note" class="banner" role="alert">
        <span>{{ note }}</span>
        <button class="button quiet" @click="note = ''">Dismiss</button>
      </div>
      <div ref="code" class="code"></div>
      <p id="editor-keys" class="keys">Tab indents. Esc, then Tab, leaves the editor.</p>
    </section>`,
  props: { name: String, text: String, version: String, url: String, fileId: String },
  emits: ["check", "conflict", "reset"],
  data: () => ({ state: "saved", note: "", trouble: "", isChecking: false, isEdited: false }),
  computed: {
    status() {
      return this.isChecking && this.state === "saved" ? "Checking…" : STATUS[this.state];
    },
  },

  async mounted() {
    this.saved = { text: this.text, version: this.version };
    this.queue = Promise.resolve();
    this.draftPrefix = `shopagent:v1:${this.fileId}:`;
    this.draftKey = this.draftPrefix + crypto.randomUUID(); // Each tab has its own.
    this.view = await this.createView();
    this.goToTask();
    addEventListener("keydown", this.onKey, { capture: true });
    addEventListener("pagehide", this.onLeave);
    await this.recoverDrafts();
    this.act("save");
    this.poll();
  },

  methods: {
    async createView() {
      const theme = new CM.Compartment();
      prefersDark.addEventListener("change", () =>
        this.view.dispatch({ effects: theme.reconfigure(colours()) }),
      );
      const python = await CM.languages.find((each) => each.name === "Python").load();
      return new CM.EditorView({
        doc: this.text,
        parent: this.$refs.code,
        extensions: [
          CM.basicSetup,
          CM.keymap.of([CM.indentWithTab]),
          CM.indentUnit.of("    "),
          CM.EditorView.domEventHandlers({ mousedown: (_, view) => view.setTabFocusMode(false) }),
          CM.EditorView.contentAttributes.of({ "aria-label": "Your code", "aria-describedby": "editor-keys" }),
          CM.EditorView.updateListener.of((update) => update.docChanged && this.onEdit()),
          theme.of(colours()),
          markedLine,
          python,
        ],
      });
    },
    current() {
      return this.view.state.doc.toString();
    },
    replaceText(text) {
      const anchor = Math.min(this.view.state.selection.main.head, text.length);
      const changes = { from: 0, to: this.view.state.doc.length, insert: text };
      this.view.dispatch({ changes, selection: { anchor }, scrollIntoView: true });
    },
    goToTask() {
      const place = this.current().indexOf("# YOUR TURN");
      if (place < 0) return;
      const anchor = this.view.state.doc.lineAt(place).to;
      const effects = CM.EditorView.scrollIntoView(anchor, { y: "center" });
      this.view.dispatch({ selection: { anchor }, effects });
    },
    onKey(event) {
      // Whoever only tabs through the page must not indent a line on the way. Any other key ends this.
      const isPassing = event.key === "Escape" || (event.key === "Tab" && !this.view.hasFocus);
      if (isPassing) this.view.setTabFocusMode(HOUR_MS);
      const isCheck = (event.ctrlKey || event.metaKey) && ["Enter", "s"].includes(event.key);
      if (!isCheck) return;
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat) this.check();
    },
    check() {
      this.note = "";
      this.act("save");
    },
    onEdit() {
      this.isEdited = !!this.checkedText && this.current() !== this.checkedText;
      if (this.current() !== this.saved.text) this.wasTyped = true;
      if (this.state === "saved" && this.current() !== this.saved.text) this.state = "editing";
      this.storeDraft();
      clearTimeout(this.pause);
      this.pause = setTimeout(() => this.act("sync"), PAUSE_MS);
    },
    onLeave() {
      if (this.state === "editing") this.post(this.draft("sync"), { keepalive: true });
    },
    async poll() {
      if (!document.hidden) await this.act("sync");
      setTimeout(this.poll, POLL_MS);
    },

    // One request at a time, so that each starts from the version that the last one left.
    act(action) {
      return (this.queue = this.queue.then(() => this.sync(action)).catch(console.error));
    },
    async sync(action) {
      if (this.state === "conflict" && ["sync", "save"].includes(action)) return;
      const sent = this.draft(action);
      const { state, text, version, note } = await this.post(sent);
      if (state === "replaced" && this.current() !== sent.text) return this.sync(action);
      this.state = state;
      this.trouble = ["refused", "offline"].includes(state) ? note : "";
      if (this.trouble) this.isChecking = false;
      if (state === "conflict") this.$emit("conflict", { file: text, page: this.current() });
      if (!["saved", "replaced"].includes(state)) return;

      this.saved = { text, version };
      if (note) this.note = note;
      if (state === "replaced") {
        this.replaceText(text);
        this.wasTyped = false;
      }
      if (action === "reset") this.goToTask();
      this.state = this.current() === text ? "saved" : "editing";
      this.storeDraft();
      if (action !== "sync" || state === "replaced") {
        this.isChecking = true;
        this.$emit("check");
      }
    },
    draft(action) {
      return { text: this.current(), base: this.saved.version, action, was_typed: !!this.wasTyped };
    },
    async post(draft, options = {}) {
      const headers = { "content-type": "application/json" };
      const body = JSON.stringify({ ...draft, text: draft.text.toWellFormed() });
      try {
        const response = await fetch(this.url, { method: "POST", headers, body, ...options });
        if (response.ok) return await response.json();
      } catch {} // No answer means the same to the learner as a refusal of the old token.
      return { state: "offline", note: OFFLINE };
    },

    storeDraft() {
      const draft = { text: this.current(), base: this.saved.version, time: Date.now() };
      if (draft.text === this.saved.text) localStorage.removeItem(this.draftKey);
      else localStorage.setItem(this.draftKey, JSON.stringify(draft));
    },
    // The newest text that a tab left unsaved returns to the editor. Any others become copies.
    async recoverDrafts() {
      const [newest, ...older] = Object.keys(localStorage)
        .filter((key) => key.startsWith(this.draftPrefix))
        .map((key) => ({ key, ...JSON.parse(localStorage[key]) }))
        .sort((one, other) => other.time - one.time);
      if (!newest) return;
      if (newest.text !== this.text) {
        this.saved = { text: null, version: newest.base };
        this.replaceText(newest.text);
        this.note = "Your unsaved text is back.";
      }
      localStorage.removeItem(newest.key);
      for (const { key, text, base } of older) {
        const { state, note } = await this.post({ text, base, action: "keep-file" });
        if (["saved", "replaced"].includes(state)) localStorage.removeItem(key);
        this.note += ` ${note}`;
      }
    },
    download() {
      const href = URL.createObjectURL(new Blob([this.current()]));
      Object.assign(document.createElement("a"), { href, download: this.name.split("/").pop() }).click();
    },

    showVerdict(text, number) {
      const { doc } = this.view.state;
      this.isChecking = false;
      this.checkedText = text;
      this.isEdited = text !== this.current();
      const line = !this.isEdited && number && number <= doc.lines ? doc.line(number) : null;
      const effects = [markLine.of(line)];
      if (line) effects.push(CM.EditorView.scrollIntoView(line.from, { y: "nearest", yMargin: 60 }));
      this.view.dispatch({ effects });
    },
  },
};
