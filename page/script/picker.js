import { fill, make, placeNear } from "./dom.js";
import { formatShare } from "./format.js";

/** @typedef {(Node | string | null | false)[]} Rows */

/**
 * A row with a check box and a share.
 * @param {string} text
 * @param {{ name: string, className: string, isChecked: boolean, isDisabled?: boolean }} box
 * @param {[number, number]} share A part and the whole.
 * @param {(isChecked: boolean) => void} change
 */
export function pickerRow(text, { name, className, isChecked, isDisabled = false }, share, change) {
  const input = make("input", { type: "checkbox", name });
  input.checked = isChecked;
  input.disabled = isDisabled;
  input.addEventListener("change", () => change(input.checked));
  const figure = make("small", {}, formatShare(...share));
  return make("label", { class: className }, input, make("span", {}, text), figure);
}

/** A button that opens a list to choose from, with a field that narrows the list. */
export class Picker {
  #list = make("div", { class: "options" });

  /**
   * @param {{ title: string, hint: string, placeholder: string }} words
   * @param {(wanted: string) => Rows} rowsFor Gets what was typed, in lower case.
   * @param {Node[]} foot
   */
  constructor({ title, hint, placeholder }, rowsFor, foot) {
    this.rowsFor = rowsFor;
    this.filter = make("input", { type: "search", placeholder, "aria-label": placeholder });
    this.panel = make(
      "div",
      { class: "picker", popover: "auto", role: "dialog", "aria-label": title },
      this.filter,
      this.#list,
      make("div", { class: "foot" }, ...foot),
    );
    this.button = make("button", { type: "button", class: "opens", title: hint }, title);
    this.button.popoverTargetElement = this.panel;
    this.filter.addEventListener("input", () => this.#fillList());
    this.panel.addEventListener("beforetoggle", () => {
      if (!this.panel.matches(":popover-open")) this.#place();
    });
  }

  /**
   * @param {boolean} isAvailable
   * @param {boolean} isInUse
   */
  show(isAvailable, isInUse) {
    this.button.hidden = !isAvailable;
    this.button.classList.toggle("on", isInUse);
    if (this.panel.matches(":popover-open")) this.#fillList();
  }

  open() {
    if (!this.button.hidden) this.button.click();
  }

  #place() {
    // Any sooner, and the browser would try it when the page loads.
    this.filter.autofocus = true;
    this.#fillList();
    const { left, bottom } = this.button.getBoundingClientRect();
    this.panel.style.maxHeight = `${Math.min(460, innerHeight - bottom - 16)}px`;
    // It has no size to place it by until it is displayed.
    this.panel.style.display = "flex";
    placeNear(this.panel, left, bottom + 4);
    this.panel.style.display = "";
  }

  #fillList() {
    const focused = this.#list.querySelector(":focus")?.getAttribute("name");
    fill(this.#list, ...this.rowsFor(this.filter.value.toLowerCase()));
    if (focused)
      [...this.#list.querySelectorAll("input")].find(({ name }) => name === focused)?.focus();
  }
}
