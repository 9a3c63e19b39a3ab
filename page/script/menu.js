import { button, fill, make, placeNear } from "./dom.js";

/** @typedef {{ label: string, key: string, action: () => void }} MenuItem */

/** A list of actions that floats over the page. */
export class Menu {
  element = make("div", { class: "menu", role: "menu", popover: "manual" });
  /** @type {MenuItem[]} */
  #items = [];
  /** @type {Element | null} */
  #opener = null;

  constructor() {
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    // A browser's own dismissal would take the release of the button that opened it for a click.
    addEventListener("pointerdown", ({ target }) => {
      if (!(target instanceof Node && this.element.contains(target))) this.#close();
    });
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {MenuItem[]} items
   */
  open(x, y, items) {
    this.#close();
    this.#items = items;
    this.#opener = document.activeElement;
    const entries = items.map((item) => {
      const entry = button(item.label, () => this.#choose(item), { role: "menuitem" });
      entry.append(make("kbd", { "aria-hidden": "true" }, item.key));
      return entry;
    });
    fill(this.element, ...entries);
    this.element.showPopover();
    placeNear(this.element, x, y);
    entries[0].focus();
  }

  #close() {
    if (!this.element.matches(":popover-open")) return;
    this.element.hidePopover();
    if (this.#opener instanceof HTMLElement) this.#opener.focus();
  }

  /** @param {MenuItem} item */
  #choose(item) {
    this.#close();
    item.action();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key === "Enter" || event.key === " " || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const entries = [...this.element.querySelectorAll("button")];
    const at = entries.findIndex((entry) => entry === event.target);
    const item = this.#items.find(({ key }) => key === event.key);
    if (item) this.#choose(item);
    else if (event.key === "Escape" || event.key === "Tab") this.#close();
    else if (event.key === "ArrowDown") entries[(at + 1) % entries.length].focus();
    else if (event.key === "ArrowUp") entries.at(at - 1)?.focus();
  }
}
